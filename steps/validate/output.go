package validate

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"regexp"
	"strconv"
	"strings"

	"github.com/hpcsetup/hpcsetup/steps"
)

var (
	// label is what Open MPI, Hydra or srun can put before each line of a rank's.
	label   = regexp.MustCompile(`^(\[[\w@.,-]+\] ?(<std\w+>:)?|\d+:)\s*`)
	title   = regexp.MustCompile(`^# OSU MPI(\S*) (.+) Test`)
	dataRow = regexp.MustCompile(`^(\d{1,10})\s+(\d+\.\d\d)(?:\s+(Pass|Fail))?$`)
	average = regexp.MustCompile(`^\d+\.\d\d$`)
	mark    = regexp.MustCompile(`::(rank|sent) (\d+)(?: (\S+) (\S+).*)?$`)
	// What names a cause, among the many lines that a failing launcher prints.
	telling = regexp.MustCompile(`(?i)denied|not found|no such file|cannot|could not|unable|failed|refused|error|no route|timed out|requires`)
	// What only follows from one.
	fallout = regexp.MustCompile(`STEP \S+ ON \S+ CANCELLED|HYDU_sock_write|send_hdr_downstream|send_signal|ui_cmd_cb|wait_for_event|wait_for_completion|error waiting for`)
	pids    = regexp.MustCompile(`^(\[[^\]]*\]\s*)+`)

	errCorrupt = errors.New("data arrived corrupted; suspect the adapters, memory and cables, and keep these nodes out of use")
)

// mostLines bounds what is kept of a launch's output.
const mostLines = 80

// rank is where a process landed, and its limit on locked memory.
type rank struct{ host, memlock string }

// output reads one launch, in which launcher, loader and UCX messages stand among the benchmark's lines.
type output struct {
	load
	row func(size int, figure float64)

	lines     []string
	titled    bool
	rows      int
	figure    float64
	corrupt   bool
	ranks     map[int]rank
	sent      []int64
	complaint string
	latest    string
}

// read takes a line, and reports whether it was only meant for us.
func (o *output) read(raw string) (ours bool) {
	line := strings.TrimSpace(raw)
	if line != "" && len(o.lines) < mostLines {
		o.lines = append(o.lines, fmt.Sprintf("%.400s", raw))
	}
	if found := mark.FindStringSubmatch(line); found != nil {
		number, _ := strconv.ParseInt(found[2], 10, 64)
		if o.ranks == nil {
			o.ranks = map[int]rank{}
		}
		if found[1] == "rank" {
			o.ranks[int(number)] = rank{found[3], found[4]}
		} else {
			o.sent = append(o.sent, number)
		}
		return true
	}
	if bare := label.ReplaceAllString(line, ""); !o.readOSU(bare) && !o.readNCCL(bare) && strings.Trim(line, "-=#* ") != "" && !strings.HasPrefix(bare, "#") && !fallout.MatchString(line) {
		o.latest = pids.ReplaceAllString(strings.TrimPrefix(line, steps.MarkFail), "")
		if o.complaint == "" && telling.MatchString(line) {
			o.complaint = o.latest
		}
	}
	return line == ""
}

func (o *output) readOSU(line string) bool {
	heading, row := title.FindStringSubmatch(line), dataRow.FindStringSubmatch(line)
	switch {
	case heading != nil:
		// Only its title shows that the buffers were a GPU's.
		o.titled = heading[2] == o.title && (heading[1] != "" || !o.onGPU)
	case row != nil && o.titled && row[1] == strconv.Itoa(o.first<<o.rows):
		o.figure, _ = strconv.ParseFloat(row[2], 64)
		if o.corrupt = o.corrupt || row[3] == "Fail"; o.row != nil {
			o.row(o.first<<o.rows, o.figure)
		}
		o.rows++
	case o.title == "" && average.MatchString(line):
		o.rows++
	case strings.HasPrefix(line, "DATA VALIDATION ERROR"):
		o.corrupt = true
	default:
		return false
	}
	return true
}

var ncclTotal = regexp.MustCompile(`^# (Out of bounds values|Avg bus bandwidth) *: ([\d.]+)`)

func (o *output) readNCCL(line string) bool {
	found := ncclTotal.FindStringSubmatch(line)
	if found == nil || o.title != ncclTitle {
		return false
	}
	if value, _ := strconv.ParseFloat(found[2], 64); found[1] == "Avg bus bandwidth" {
		o.figure, o.rows = 1000*value, 1
	} else {
		o.titled, o.corrupt = true, value > 0
	}
	return true
}

func (o *output) sizes() int { return bits.Len(uint(o.last / o.first)) }

// whole reports whether every result is in.
func (o *output) whole() bool { return o.rows == o.sizes() }

func (o *output) complaintOr(otherwise string) string {
	return cmp.Or(o.complaint, o.latest, otherwise)
}

// verify accepts only all of a benchmark's rows, measured on the hosts that were meant, over the link that was meant.
func (o *output) verify(hosts []string) error {
	for i, host := range hosts {
		if o.ranks[i].host != host {
			return fmt.Errorf("rank %d ran on %q, not on %s; check what that name resolves to", i, o.ranks[i].host, host)
		}
	}
	if o.title == "" {
		return nil
	}
	// Half allows for counters that lag.
	least := o.bytes() / 2
	switch {
	case o.corrupt:
		return errCorrupt
	case !o.titled:
		return fmt.Errorf("what ran was not %s: %s", o.name(), o.complaintOr("it printed nothing"))
	case !o.whole():
		return fmt.Errorf("%s's output ends after %d of %d rows", o.name(), o.rows, o.sizes())
	case o.figure == 0:
		return fmt.Errorf("%s measured nothing", o.name())
	case least >= miB && (len(o.sent) != 2 || o.sent[1]-o.sent[0] < least):
		return errDetour
	}
	return nil
}

var errDetour = errors.New("the port's counters did not move, so the data went another way; over RDMA use an MPI with UCX, and over TCP check the routes")
