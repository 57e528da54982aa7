// Package event defines what a run reports. The live view, plain lines and JSON all read the same events.
package event

// Event is one of this package's types.
type Event interface {
	// Type is the event's name in JSON.
	Type() string
}

// Sink takes events, from many goroutines.
type Sink func(Event)

// Phase says what the run as a whole has begun to do.
type Phase struct {
	Text string `json:"text"`
}

// Plan is what an apply would do, with nodes that agree grouped together.
type Plan struct {
	Stack    []string  `json:"stack"`
	Upgrades []Upgrade `json:"upgrades"`
	Blockers []Blocker `json:"blockers"`
	// Notes say what to know of nodes that are not kept out.
	Notes     []Blocker  `json:"notes"`
	Changes   []Change   `json:"changes"`
	Artifacts []Artifact `json:"artifacts"`
	// Unverified downloads need the operator's consent.
	Unverified []Unverified `json:"unverified"`
	// Reboots names the nodes that need one, which also needs consent.
	Reboots []string `json:"reboots"`
}

// Upgrade is a component whose version, or product, is no longer the lock's.
type Upgrade struct {
	Component string `json:"component"`
	From      string `json:"from"`
	To        string `json:"to"`
}

// Unverified is a download with no published digest, and the one that it has now.
type Unverified struct {
	URL    string `json:"url"`
	SHA256 string `json:"sha256"`
}

// Blocker keeps nodes out of the run.
type Blocker struct {
	Nodes  []string `json:"nodes"`
	Reason string   `json:"reason"`
}

// Change is a step to apply on some nodes.
type Change struct {
	Nodes []string `json:"nodes"`
	Step  string   `json:"step"`
	Title string   `json:"title"`
	// Removal is true of packages that are removed to make way, which is no step of its own.
	Removal bool `json:"removal,omitempty"`
}

// Artifact is something to download and make once, and then spread.
type Artifact struct {
	Nodes   []string `json:"nodes"`
	Title   string   `json:"title"`
	Builder string   `json:"builder"`
	// Made is true if the builder has it from an earlier run.
	Made  bool     `json:"made"`
	Files []string `json:"files"`
	Bytes int64    `json:"bytes"`
}

// Script is the exact shell of a plan.
type Script struct {
	Text string `json:"text"`
}

// Step says that a node has begun or finished a step.
type Step struct {
	Node string `json:"node"`
	Step string `json:"step"`
	Done bool   `json:"done"`
}

// Percent is how far a node's package transaction has come.
type Percent struct {
	Node    string `json:"node"`
	Percent int    `json:"percent"`
}

// Transfer is how much of an artifact has reached a node, or with Inputs, how much of what it is made from.
type Transfer struct {
	Node     string `json:"node"`
	Artifact string `json:"artifact"`
	Inputs   bool   `json:"inputs,omitempty"`
	From     string `json:"from"`
	Bytes    int64  `json:"bytes"`
	Total    int64  `json:"total"`
}

// Making says that a builder has begun or finished making an artifact.
type Making struct {
	Node     string `json:"node"`
	Artifact string `json:"artifact"`
	Done     bool   `json:"done"`
}

// Waiting says what a node's job is waiting for.
type Waiting struct {
	Node string `json:"node"`
	For  string `json:"for"`
}

// Bundle is one that has been written.
type Bundle struct {
	File   string `json:"file"`
	Files  int    `json:"files"`
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256"`
}

// Log is a line of a node's output.
type Log struct {
	Node string `json:"node"`
	Line string `json:"line"`
}

// Installed says that a node has come to the end of its steps, for good or ill.
type Installed struct {
	Node string `json:"node"`
	Result
}

// Row is a row of the sweep over message sizes, as osu_bw prints it.
type Row struct {
	Sender   string  `json:"sender"`
	Receiver string  `json:"receiver"`
	Size     int     `json:"size"`
	MBps     float64 `json:"mbps"`
}

// Pair is one timing of one node sending to another.
type Pair struct {
	Sender   string  `json:"sender"`
	Receiver string  `json:"receiver"`
	Rail     string  `json:"rail,omitempty"`
	MBps     float64 `json:"mbps"`
	Error    string  `json:"error,omitempty"`
	Retest   bool    `json:"retest,omitempty"`
}

// Fault is a check that a node has failed before any timing, so many seconds into the validation.
type Fault struct {
	Node    string  `json:"node"`
	Rung    string  `json:"rung"`
	Reason  string  `json:"reason"`
	Seconds float64 `json:"seconds"`
}

// Launch is one run of a benchmark, with what it printed.
type Launch struct {
	// Nodes are in the order of their ranks.
	Nodes   []string `json:"nodes"`
	Rail    string   `json:"rail,omitempty"`
	Command string   `json:"command"`
	Error   string   `json:"error,omitempty"`
	Output  []string `json:"output"`
}

// Type implements Event.
func (Phase) Type() string { return "phase" }

// Type implements Event.
func (Plan) Type() string { return "plan" }

// Type implements Event.
func (Script) Type() string { return "script" }

// Type implements Event.
func (Step) Type() string { return "step" }

// Type implements Event.
func (Percent) Type() string { return "percent" }

// Type implements Event.
func (Transfer) Type() string { return "transfer" }

// Type implements Event.
func (Making) Type() string { return "making" }

// Type implements Event.
func (Log) Type() string { return "log" }

// Type implements Event.
func (Installed) Type() string { return "installed" }

// Type implements Event.
func (Row) Type() string { return "row" }

// Type implements Event.
func (Pair) Type() string { return "pair" }

// Type implements Event.
func (Launch) Type() string { return "launch" }

// Type implements Event.
func (Fault) Type() string { return "fault" }

// Type implements Event.
func (Waiting) Type() string { return "waiting" }

// Type implements Event.
func (Bundle) Type() string { return "bundle" }
