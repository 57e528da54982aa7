package engine

import (
	"cmp"

	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

// routes holds, for each node that is a jump host, the nodes that are reached through it.
type routes map[*node][]*node

// gates are the few places where nodes wait for each other.
type gates struct {
	routes          routes
	sshd            *sshdGate
	reboot, upgrade *rollout
}

func (r *Run) routes() routes {
	carriers, nodes := routes{}, r.connected()
	for _, n := range nodes {
		carriers[n] = lists.Where(nodes, func(other *node) bool { return n.conn.Carries(other.conn) })
	}
	return carriers
}

func (r *Run) newGates() gates {
	carriers := r.routes()
	quarters := func(count int, refusal held) *rollout {
		return newRollout(cmp.Or(r.profile.Reboot.Batch, (count+3)/4), r.profile.Reboot.Failures, refusal)
	}
	return gates{
		routes: carriers, sshd: newSSHDGate(carriers),
		reboot:  quarters(len(r.rebooting()), held{event.Pending, "it was not rebooted, since another node failed in or after its reboot; see to that one, and apply again"}),
		upgrade: quarters(len(r.active()), held{event.Skipped, "it was left as it was, since the new version failed on another node; see to that one, and apply again"}),
	}
}
