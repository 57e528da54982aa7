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
	title   = regexp.MustCompile(`^# OSU MPI\S* Bandwidth Test`)
	dataRow = regexp.MustCompile(`^(\d{1,10})\s+(\d+\.\d\d)(?:\s+Pass)?$`)
	mark    = regexp.MustCompile(`::(rank [01]|packets) (\S+)$`)
	// What names a cause, among the many lines that a failing launcher prints.
	telling = regexp.MustCompile(`(?i)denied|not found|no such file|cannot|could not|unable|failed|refused|error|no route|timed out`)
	pids    = regexp.MustCompile(`^(\[[^\]]*\]\s*)+`)
)

// output reads one launch, in which launcher, loader and UCX messages stand among osu_bw's lines.
type output struct {
	load
	row func(size int, mbps float64)

	titled    bool
	rows      int
	best      float64
	hosts     [2]string
	packets   []int64
	complaint string
	latest    string
}

// read takes a line, and reports whether it was only meant for us.
func (o *output) read(line string) (ours bool) {
	line = strings.TrimSpace(line)
	if found := mark.FindStringSubmatch(line); found != nil {
		if rank, ok := strings.CutPrefix(found[1], "rank "); ok {
			o.hosts[rank[0]-'0'] = found[2]
		} else if count, err := strconv.ParseInt(found[2], 10, 64); err == nil {
			o.packets = append(o.packets, count)
		}
		return true
	}
	switch found := dataRow.FindStringSubmatch(line); {
	case title.MatchString(line):
		o.titled = true
	case found != nil && o.titled && found[1] == strconv.Itoa(o.first<<o.rows):
		mbps, _ := strconv.ParseFloat(found[2], 64)
		o.row(o.first<<o.rows, mbps)
		o.rows, o.best = o.rows+1, max(o.best, mbps)
	case strings.Trim(line, "-=#* ") != "":
		o.latest = pids.ReplaceAllString(strings.TrimPrefix(line, steps.MarkFail), "")
		if o.complaint == "" && telling.MatchString(line) {
			o.complaint = o.latest
		}
	}
	return line == ""
}

func (o *output) complaintOr(otherwise string) string {
	return cmp.Or(o.complaint, o.latest, otherwise)
}

// verify accepts only all of osu_bw's rows, measured between the two hosts that were meant, over the transport that was meant.
func (o *output) verify(sender, receiver string, rdma bool) error {
	switch sizes := bits.Len(uint(o.last / o.first)); {
	case !o.titled:
		return fmt.Errorf("what ran was not osu_bw: %s", o.complaintOr("it printed nothing"))
	case o.rows != sizes:
		return fmt.Errorf("osu_bw's output ends after %d of %d rows", o.rows, sizes)
	case o.hosts != [2]string{sender, receiver}:
		return fmt.Errorf("the ranks ran on %q and %q, not on %s and %s; check what those names resolve to", o.hosts[0], o.hosts[1], sender, receiver)
	case o.best == 0:
		return errors.New("osu_bw measured no bandwidth")
	}
	// No RDMA packet carries more than 4 KiB. Half allows for counters that lag.
	least := int64(2*o.last-o.first) * int64(o.window*o.iterations) / (4 * kiB) / 2
	if rdma && (len(o.packets) != 2 || o.packets[1]-o.packets[0] < least) {
		return errors.New("the RDMA port's counters did not move, so the data went another way; use an MPI with UCX, or set fabric.transport to tcp")
	}
	return nil
}
