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
	Drift    []Item  `json:"drift,omitempty"`
	SendMBps float64 `json:"send_mbps,omitempty"`
	RecvMBps float64 `json:"recv_mbps,omitempty"`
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
}

// Verdict is what validation found of the fabric as a whole.
type Verdict struct {
	Accepted int `json:"accepted"`
	// Of counts the nodes that should have been timed, whether or not they could be.
	Of         int     `json:"of"`
	MedianMBps float64 `json:"median_mbps"`
	// CeilingMBps is the links' data rate, where it is known.
	CeilingMBps float64 `json:"ceiling_mbps,omitempty"`
	MPI         string  `json:"mpi"`
	Transport   string  `json:"transport"`
	// Notes say what limits the verdict.
	Notes []string `json:"notes,omitempty"`
}

// Type implements Event.
func (Summary) Type() string { return "summary" }
