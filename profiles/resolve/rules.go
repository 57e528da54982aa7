package resolve

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles/catalog"
)

// clash is why a part cannot join a stack.
type clash struct {
	key  string
	part Part
	// with is the component that it clashes with, if that is not the system or the hardware. missing is true if that is absent.
	with    string
	missing bool
	// elsewhere is true of a part that is for another system.
	elsewhere bool
	// words follow the part's label.
	words string
}

func (c *clash) String() string { return c.part.describe() + " " + c.words }

func (p Part) describe() string {
	if p.Site || !p.present() {
		return cmp.Or(p.Label(), "leaving it off")
	}
	return p.Label() + " from " + p.From
}

func (c *clash) weight() int {
	switch {
	case c.elsewhere:
		return 0
	case c.missing || !c.part.present():
		return 1
	}
	return 2
}

// subjects says in words what a rule limits.
var subjects = map[string]string{
	"gpu": "a GPU of compute capability", "adapter": "an adapter of ConnectX generation", "os": "a system release",
	"driver": "a GPU driver", "kernel": "a kernel that is", "switches": "a count of NVSwitches",
}

func (s *search) clash(stack Stack, key string, part Part) *clash {
	refuse := func(with, format string, args ...any) *clash {
		return &clash{key: key, part: part, with: with, words: fmt.Sprintf(format, args...)}
	}
	for _, guest := range stack.Parts {
		if guest.Within == key && part.From != guest.From {
			return refuse(guest.Component, "does not work with %s, which lives in the prefix of an %s from there", guest.describe(), strings.ToUpper(key))
		}
	}
	if !s.release.Matches(part.OS...) {
		c := refuse("", "is not for %s", s.release.Label())
		c.elsewhere = true
		return c
	}
	for _, name := range slices.Sorted(maps.Keys(part.Sources)) {
		if other, has := stack.Part(name); has && !slices.Contains(part.Sources[name], other.From) {
			return refuse(name, "does not work with %s", other.describe())
		}
	}
	for _, arch := range s.hardware.arches {
		if len(part.Arch) > 0 && !slices.Contains(part.Arch, arch) {
			return refuse("", "is only for %s, and there are %s nodes", strings.Join(part.Arch, " and "), arch)
		}
	}
	switch {
	case part.Broken != "":
		return refuse("", "%s on %s", part.Broken, s.release.Label())
	case part.From == catalog.Conda && !s.Conda && s.Lock.Stack[key].Use != part.Choice().Use:
		return refuse("", "needs micromamba on this workstation")
	case len(part.PMI) > 0 && len(s.hardware.pmi) > 0 && !slices.ContainsFunc(part.PMI, func(pmi string) bool { return slices.Contains(s.hardware.pmi, pmi) }):
		return refuse("", "is started by %s, and Slurm offers only %s (manage: {slurm: false} overlooks that)", strings.Join(part.PMI, " or "), strings.Join(s.hardware.pmi, ", "))
	}
	for _, name := range part.Related() {
		other, has := stack.Part(name)
		if !has && slices.Contains(part.Needs, name) {
			c := refuse(name, "needs %s, which the stack leaves off", name)
			c.missing = true
			return c
		}
		if other.RuntimeOnly && part.From == catalog.Source {
			return refuse(name, "cannot be built against %s, which has no compiler", other.describe())
		}
	}
	for _, name := range slices.Sorted(maps.Keys(part.Requires)) {
		for _, t := range s.traits(stack, name) {
			if rule := part.Requires[name]; !meets(stack, name, t, rule) {
				return refuse(name, "needs %s %s, and %s", cmp.Or(subjects[name], name), strings.ReplaceAll(rule, "<>", "not "), t.words)
			}
		}
	}
	return nil
}

// traits returns what a rule on a name applies to. That is nothing where a component is absent, or its version unknown.
func (s *search) traits(stack Stack, name string) []trait {
	if part, has := stack.Part(name); has {
		if part.Version == "" {
			return nil
		}
		return []trait{{part.Version, "the stack has " + part.Label()}}
	}
	if version := map[string]string{"gcc": stack.GCC, "glibc": stack.Glibc}[name]; version != "" {
		return []trait{{version, stack.Title + " has " + version}}
	}
	return s.hardware.traits[name]
}

// meets reads a rule that is either bounds on a version, or the name of a product.
func meets(stack Stack, name string, t trait, rule string) bool {
	if part, _ := stack.Part(name); rule != "" && !strings.ContainsAny(rule[:1], "<>=") {
		return part.Answers(rule) || t.version == rule
	}
	return catalog.Satisfies(t.version, rule)
}

var comparison = regexp.MustCompile(`^([a-z-]+)([<>=]+)(.+)$`)

// settle makes the additions whose conditions hold.
func (s *search) settle(stack Stack, entry catalog.Entry) catalog.Entry {
	for _, addition := range entry.When {
		if !slices.ContainsFunc(strings.Fields(addition.If), func(term string) bool { return !s.holds(stack, entry, term) }) {
			entry = entry.With(addition)
		}
	}
	entry.When, entry.If = nil, ""
	return entry
}

// holds reads one term of a condition: a system, a component, NAME=PRODUCT, or a comparison of a version; each may follow a '!'.
func (s *search) holds(stack Stack, entry catalog.Entry, term string) bool {
	if rest, negated := strings.CutPrefix(term, "!"); negated {
		return !s.holds(stack, entry, rest)
	}
	parts := comparison.FindStringSubmatch(term)
	if parts == nil {
		return stack.Has(term) || stack.Matches(term)
	}
	name, rule, traits := parts[1], parts[2]+parts[3], s.traits(stack, parts[1])
	if name == "version" {
		traits = []trait{{version: entry.Version}}
	}
	if parts[3][0] > '9' {
		rule = parts[3]
	}
	return len(traits) > 0 && !slices.ContainsFunc(traits, func(t trait) bool { return !meets(stack, name, t, rule) })
}
