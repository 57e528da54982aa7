package validate

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/remote/shell"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/rails"
	"github.com/hpcsetup/hpcsetup/steps/session"
)

// witnesses is how many accepted nodes stand for the rest.
const witnesses = 7

// attachEvidence says how the suspects of a heat differ from the nodes that passed.
func (r *run) attachEvidence(ctx context.Context, h heat) {
	suspect := func(e end) bool { return e.result.Status == event.Slow || e.result.Status == event.Failed }
	suspects, good := lists.Where(h.ends[:h.subjects], suspect), lists.Where(h.ends, func(e end) bool { return !suspect(e) })
	if len(suspects) == 0 || len(good) == 0 || !h.alike {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, launching+10*time.Second)
	defer cancel()
	all := slices.Concat(suspects, good[:min(witnesses, len(good))])
	descriptions := make([]session.Marks, len(all))
	each(all, func(i int, e end) {
		script := ladderFunctions + shell.Line("describe", e.sysfs(), strconv.Itoa(e.Port.Number), e.Port.Link+e.Link.Name)
		output, _ := e.Session.Conn.Output(ctx, script) // as root if we are, for ACS; and evidence is a help, not a verdict
		descriptions[i] = session.Read(output)
	})
	for i, e := range suspects {
		for _, difference := range differences(descriptions[i], descriptions[len(suspects):]) {
			e.result.Differs = append(e.result.Differs, r.on(e, "on %s, ")+difference)
		}
	}
}

// differences compares traits with those that most peers share, and error counters with ten times their median.
func differences(own session.Marks, peers []session.Marks) (found []string) {
	theirs := func(kind, name string) (values []string) {
		for _, peer := range peers {
			if value, has := table(peer[kind])[name]; has {
				values = append(values, value)
			}
		}
		return values
	}
	for _, line := range own["trait"] {
		name, value, _ := strings.Cut(line, "\t")
		if values := theirs("trait", name); len(values) > 0 && !slices.Contains(values, value) {
			slices.Sort(values)
			found = append(found, fmt.Sprintf("its %s is %s, its peers' %s", name, value, values[len(values)/2]))
		}
	}
	counts := table(own["count"])
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		if usual := rails.Median(lists.Collect(theirs("count", name), number)); number(counts[name]) > 10*usual {
			found = append(found, fmt.Sprintf("its %s counter is at %s, its peers' at %.0f", name, counts[name], usual))
		}
	}
	return found
}

func table(lines []string) map[string]string {
	values := map[string]string{}
	for _, line := range lines {
		name, value, _ := strings.Cut(line, "\t")
		values[name] = value
	}
	return values
}

func number(text string) float64 {
	value, _ := strconv.ParseFloat(text, 64) // a counter that cannot be read counts nothing
	return value
}
