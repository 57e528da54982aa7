package steps

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/facts"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// CandidateIDs are tried for the MPI account. Neither the distributions nor systemd hand them out.
var CandidateIDs = []int{60600, 60601, 60602, 60603, 60604, 60605, 60606, 60607}

// accountHome is local, so that it works whatever the site does with /home.
const accountHome = "/var/lib/hpcsetup/home"

// AccountUID returns the uid that the account already has, or else one that no node knows.
func AccountUID(locked int, nodes []facts.Node) int {
	free := slices.Clone(CandidateIDs)
	for _, node := range nodes {
		locked = cmp.Or(locked, node.AccountUID)
		free = slices.DeleteFunc(free, func(id int) bool { return slices.Contains(node.TakenIDs, id) })
	}
	return cmp.Or(locked, append(free, CandidateIDs[0])[0])
}

func (c Cluster) account() []Step {
	if c.Profile.RunAs != "" {
		return nil
	}
	args := []string{profiles.DefaultAccount, strconv.Itoa(c.Lock.UID), accountHome}
	title := "create the unprivileged account " + profiles.DefaultAccount + " for MPI"
	if groups := c.Profile.AccountGroups; len(groups) > 0 {
		args, title = append(args, groups...), title+", in the groups "+strings.Join(groups, ", ")
	}
	return []Step{{
		Name: stepAccount, Title: title,
		Want:     Script{Test: shell.Line("check_account", args...), Do: shell.Line("put_account", args...)},
		Requires: shell.Line("require_free_account", args...),
	}}
}
