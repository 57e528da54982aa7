package inventory

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles/hostlist"
)

const everyone = "all"

// ansible is an inventory, from either of its forms.
type ansible struct {
	budget
	order  []string
	vars   map[string]map[string]string
	groups map[string]*group
}

type group struct {
	hosts, children []string
	vars            map[string]string
}

func newAnsible() *ansible {
	return &ansible{vars: map[string]map[string]string{}, groups: map[string]*group{}}
}

func (a *ansible) group(name string) *group {
	if a.groups[name] == nil {
		a.groups[name] = &group{vars: map[string]string{}}
	}
	return a.groups[name]
}

var (
	ansibleRange = regexp.MustCompile(`\[(\w{1,9}):(\w{1,9})(?::(\d{1,9}))?\]`)
	withPort     = regexp.MustCompile(`^((?:[^:\[]|\[[^\]]*\])+):(\d+)$`)
)

// add takes a pattern such as gpu[01:16] or rack-[a:c]:2222.
func (a *ansible) add(groupName, pattern string, vars map[string]string) error {
	if parts := withPort.FindStringSubmatch(pattern); parts != nil {
		pattern, vars["ansible_port"] = parts[1], cmp.Or(vars["ansible_port"], parts[2])
	}
	names, err := a.expandRanges(pattern)
	for _, name := range names {
		if a.vars[name] == nil {
			a.order, a.vars[name] = append(a.order, name), map[string]string{}
		}
		maps.Copy(a.vars[name], vars)
	}
	g := a.group(groupName)
	g.hosts = append(g.hosts, names...)
	return err
}

func (a *ansible) expandRanges(pattern string) (names []string, err error) {
	at := ansibleRange.FindStringSubmatchIndex(pattern)
	if at == nil || len(pattern) > 300 {
		if !hostlist.Valid(pattern) {
			return nil, fmt.Errorf("%q is not a host name, or a range as in gpu[01:16]", pattern)
		}
		return a.expand(pattern)
	}
	bounds := ansibleRange.FindStringSubmatch(pattern)
	step, _ := strconv.Atoi(cmp.Or(bounds[3], "1"))
	first, notFirst := strconv.Atoi(bounds[1])
	last, notLast := strconv.Atoi(bounds[2])
	write := func(n int) string { return fmt.Sprintf("%0*d", len(bounds[1]), n) }
	if notFirst != nil && notLast != nil && len(bounds[1]+bounds[2]) == 2 {
		first, last, write = int(bounds[1][0]), int(bounds[2][0]), func(n int) string { return string(rune(n)) }
	} else if notFirst != nil || notLast != nil {
		step = 0
	}
	if step == 0 || last < first {
		return nil, fmt.Errorf("%s is not a range; write it as in [01:16] or [a:f]", bounds[0])
	}
	for n := first; n <= last; n += step {
		more, err := a.expandRanges(pattern[:at[0]] + write(n) + pattern[at[1]:])
		if err != nil {
			return nil, err
		}
		if names = append(names, more...); len(names) > hostlist.Limit || (last-first)/step > hostlist.Limit {
			return nil, errTooMany
		}
	}
	return names, nil
}

// walk visits a group and those within it, each once, with how deep it lies.
func (a *ansible) walk(name string, visit func(g *group, depth int)) {
	seen := map[string]bool{name: true}
	for level, depth := []string{name}, 0; len(level) > 0; depth++ {
		var next []string
		for _, name := range level {
			visit(a.group(name), depth)
			for _, child := range a.group(name).children {
				if !seen[child] {
					seen[child], next = true, append(next, child)
				}
			}
		}
		level = next
	}
}

func (a *ansible) members(name string) map[string]bool {
	members := map[string]bool{}
	a.walk(name, func(g *group, _ int) {
		for _, host := range g.hosts {
			members[host] = true
		}
	})
	return members
}

// hosts refuses to guess among groups: one of them may be the site's storage or web servers.
func (a *ansible) hosts(wanted string) ([]Host, error) {
	const mostGroups = 1000
	if len(a.groups) > mostGroups {
		return nil, fmt.Errorf("it has more than %d groups", mostGroups)
	}
	order := a.order
	if wanted == "" {
		for name, g := range a.groups {
			if len(g.hosts) > 0 && len(a.members(name)) < len(order) {
				return nil, fmt.Errorf("it has several groups (%s); name the compute nodes' as group, or write group: all", strings.Join(slices.Sorted(maps.Keys(a.groups)), ", "))
			}
		}
	} else if a.groups[wanted] == nil && wanted != everyone {
		return nil, noSuch("group", wanted, a.groups)
	} else if members := a.members(wanted); wanted != everyone {
		order = slices.DeleteFunc(order, func(name string) bool { return !members[name] })
	}
	inherited := a.inherited()
	hosts := named(order)
	for i, name := range order {
		get := func(key string) (value string) {
			for _, vars := range []map[string]string{a.vars[name], inherited[name], a.group(everyone).vars} {
				value = cmp.Or(value, vars["ansible_"+key], vars["ansible_ssh_"+key])
			}
			return value
		}
		hosts[i] = Host{Name: name, Address: get("host"), User: get("user"), Port: get("port")}
	}
	return hosts, nil
}

// inherited gives each host its groups' variables. As in Ansible a child's outweigh its parent's, and else the later name wins.
func (a *ansible) inherited() map[string]map[string]string {
	names, depths := slices.Sorted(maps.Keys(a.groups)), map[*group]int{}
	names = slices.DeleteFunc(names, func(name string) bool { return name == everyone })
	for _, name := range names {
		a.walk(name, func(g *group, depth int) { depths[g] = max(depths[g], depth) })
	}
	slices.SortStableFunc(names, func(x, y string) int { return depths[a.groups[x]] - depths[a.groups[y]] })
	all := map[string]map[string]string{}
	for _, name := range names {
		if len(a.groups[name].vars) == 0 {
			continue
		}
		for host := range a.members(name) {
			if all[host] == nil {
				all[host] = map[string]string{}
			}
			maps.Copy(all[host], a.groups[name].vars)
		}
	}
	return all
}

// reaching is true of the few variables that say how a host is reached. The rest, passwords among them, are not kept.
var reaching = regexp.MustCompile(`^ansible_(ssh_)?(host|user|port)$`).MatchString
