package validate

import (
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/steps/rails"
)

// end is a node on one rail.
type end struct {
	*node
	rails.End
}

// heat is nodes that are timed together: subjects of like hardware on one rail, and after them any helpers.
type heat struct {
	ends     []end
	subjects int
	// ceiling is their data rate in MB/s, or zero. alike is false where the helpers are no standard for the subjects.
	ceiling float64
	alike   bool
}

// endsOn returns the usable ends of the nodes' rail of that number.
func (r *run) endsOn(rail int) (ends []end) {
	for _, n := range r.standing() {
		if rail < len(n.rails) && n.rails[rail].Fault == "" {
			ends = append(ends, end{n, n.rails[rail]})
		}
	}
	return ends
}

// heats returns those of every rail, the largest of each first.
func (r *run) heats() (all []heat) {
	for rail := range r.mostRails {
		var heats []heat
		ends := r.endsOn(rail)
		for _, class := range classes(ends) {
			if h := heatOf(class, ends); h.subjects > 0 && len(h.ends) > 1 {
				heats = append(heats, h)
			}
		}
		slices.SortStableFunc(heats, func(a, b heat) int { return b.subjects - a.subjects })
		all = append(all, heats...)
	}
	return all
}

func classes(ends []end) []string {
	all := lists.Collect(ends, func(e end) string { return e.Class })
	slices.SortFunc(all, strings.Compare)
	return slices.Compact(all)
}

func heatOf(class string, ends []end) heat {
	subjects := lists.Where(ends, func(e end) bool { return e.Class == class && !e.Helper })
	helpers := lists.Where(ends, func(e end) bool { return e.Class == class && e.Helper })
	h := heat{ends: append(subjects, helpers...), subjects: len(subjects), alike: true}
	if len(h.ends) == 1 {
		// One of a kind is timed with the fastest of the others.
		others := lists.Where(ends, func(e end) bool { return e.Class != class })
		slices.SortStableFunc(others, func(a, b end) int { return int(b.Rate - a.Rate) })
		h.ends, h.alike = append(h.ends, lists.Where(others[:min(2, len(others))], func(e end) bool { return e.Rate == others[0].Rate })...), false
	}
	h.ceiling = slices.Min(lists.Collect(h.ends, func(e end) float64 { return e.Rate.MBps() }))
	return h
}

// pairs is the heat's schedule for bandwidth.
func (h heat) pairs(all bool) []pair {
	switch helpers := len(h.ends) - h.subjects; {
	case helpers > 0 && all:
		return against(h.subjects, helpers, helpers)
	case helpers > 0:
		return against(h.subjects, helpers, 1)
	case all:
		return allPairs(h.subjects)
	}
	return usual(h.subjects)
}
