package engine

import (
	"fmt"
	"slices"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/hostlist"
	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/steps"
)

func (r *Run) selectNodes() error {
	chosen, err := r.among("--nodes", r.Nodes)
	if err != nil {
		return err
	}
	partners, err := r.among("--against", r.Against)
	if err != nil {
		return err
	}
	isCompute := lists.Set(r.profile.Compute())
	for i, name := range r.profile.Hosts() {
		n := &node{name: name, member: profiles.Member{Name: name}, partner: partners[name], role: steps.Role{Name: name, IsHead: i == 0, IsCompute: isCompute[name]}}
		if n.selected = (r.Nodes == "" || chosen[name]) && !n.partner; n.selected || n.partner || i == 0 {
			r.nodes = append(r.nodes, n)
		}
	}
	if r.Against != "" && !slices.ContainsFunc(r.nodes, func(n *node) bool { return n.selected && n.role.IsCompute }) {
		return &profiles.Error{Message: "--against leaves no compute node to test; name only the known-good partners there"}
	}
	return nil
}

// among reads a range of the profile's nodes.
func (r *Run) among(flag, nodes string) (map[string]bool, error) {
	wanted, err := hostlist.Expand(nodes)
	if err != nil {
		return nil, &profiles.Error{Message: flag + ": " + err.Error()}
	}
	known := lists.Set(r.profile.Hosts())
	if strangers := lists.Where(wanted, func(name string) bool { return !known[name] }); len(strangers) > 0 || nodes != "" && len(wanted) == 0 {
		return nil, &profiles.Error{Message: fmt.Sprintf("%s: the profile has no %q; its nodes are %s", flag, hostlist.Fold(strangers), hostlist.Fold(r.profile.Hosts()))}
	}
	return lists.Set(wanted), nil
}

// whole is true of a run that leaves none of the profile's nodes out.
func (r *Run) whole() bool {
	return len(lists.Where(r.nodes, func(n *node) bool { return n.selected })) == len(r.profile.Hosts())
}
