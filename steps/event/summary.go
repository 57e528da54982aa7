package event

// Status is how a node ended.
type Status string

// The statuses of a node.
const (
	OK          Status = "ok"
	Drift       Status = "drift"
	Slow        Status = "slow"
	Failed      Status = "failed"
	Unreachable Status = "unreachable"
	Pending     Status = "pending"
	Skipped     Status = "skipped"
	Untested    Status = "untested"
)

// Result is how one node ended, and why.
type Result struct {
	Status Status `json:"status"`
	// Changed counts the steps that were applied.
	Changed int    `json:"changed"`
	Reason  string `json:"reason"`
	// Drift says, by step, how the node differs from the profile.
	Drift []Item `json:"drift,omitempty"`
	// The figures are those of its worst rail.
	SendMBps  float64 `json:"send_mbps,omitempty"`
	RecvMBps  float64 `json:"recv_mbps,omitempty"`
	LatencyUs float64 `json:"latency_us,omitempty"`
	// Rung is the first check that it failed before any timing.
	Rung string `json:"rung,omitempty"`
	// Differs says how a suspect is unlike its peers. Warnings do not keep a node from being accepted.
	Differs  []string `json:"differs,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// Item is a step that a node lacks.
type Item struct {
	Step   string `json:"step"`
	Reason string `json:"reason"`
}

// Summary ends every run that reached for nodes.
type Summary struct {
	Nodes map[string]Result `json:"nodes"`
	// Order holds the nodes as the profile lists them.
	Order   []string `json:"-"`
	Verdict *Verdict `json:"verdict,omitempty"`
	Seconds float64  `json:"seconds"`
	// Spent says where that time went.
	Spent []Span `json:"spent,omitempty"`
}

// Span is one stage of a run: connecting, checking, planning, installing or validating.
type Span struct {
	Stage   string  `json:"stage"`
	Seconds float64 `json:"seconds"`
}

// Verdict is what validation found of the fabric as a whole.
type Verdict struct {
	Accepted int `json:"accepted"`
	// Of counts the nodes that should have been timed, whether or not they could be.
	Of int `json:"of"`
	// Good and Bad are those nodes, as ranges.
	Good string `json:"good"`
	Bad  string `json:"bad"`
	// Figures are those of the first of the Groups.
	Figures
	Groups    []Group `json:"groups,omitempty"`
	MPI       string  `json:"mpi"`
	Transport string  `json:"transport"`
	Launcher  string  `json:"launcher"`
	// Rounds counts those of osu_bw, with retests.
	Rounds int `json:"rounds"`
	// Curve is the sweep over message sizes.
	Curve []Row `json:"curve,omitempty"`
	// Notes say what limits the verdict.
	Notes []string `json:"notes,omitempty"`
	// Run names the record that was kept, and Hostfile lists the good nodes.
	Run      string `json:"run,omitempty"`
	Hostfile string `json:"hostfile,omitempty"`
	// Since compares with the last run that accepted every node.
	Since *Since `json:"since,omitempty"`
}

// Figures describe nodes that were timed together.
type Figures struct {
	MedianMBps float64 `json:"median_mbps"`
	// CeilingMBps is the links' data rate, where it is known, and LeastMBps the bar.
	CeilingMBps float64 `json:"ceiling_mbps,omitempty"`
	LeastMBps   float64 `json:"least_mbps,omitempty"`
	LatencyUs   float64 `json:"latency_us,omitempty"`
	// GPUMBps is between GPUs' buffers, and NCCLMBps is the bus bandwidth of an all-reduce.
	GPUMBps  float64 `json:"gpu_mbps,omitempty"`
	NCCLMBps float64 `json:"nccl_mbps,omitempty"`
}

// Group is the nodes of like hardware on one rail.
type Group struct {
	Rail  string `json:"rail"`
	Nodes string `json:"nodes"`
	Figures
}

// Since is how a run differs from an earlier one.
type Since struct {
	Run        string  `json:"run"`
	MedianMBps float64 `json:"median_mbps"`
	// Slower is the range of nodes that have lost more than a twentieth.
	Slower string `json:"slower,omitempty"`
}

// Type implements Event.
func (Summary) Type() string { return "summary" }
