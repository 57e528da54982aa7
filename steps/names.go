package steps

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/lists"
)

const managedNote = "Managed by hpcsetup, which overwrites any edit."

// Hostfile lists the compute nodes, for mpiexec.
const Hostfile = "/etc/hpcsetup/hostfile"

func (c Cluster) names() []Step {
	isCompute := lists.Set(c.Profile.Compute())
	var hosts, compute []string
	for _, member := range c.Lock.Roster {
		hosts = append(hosts, member.Address+"\t"+strings.Join(aliases(member), " "))
		if isCompute[member.Name] {
			compute = append(compute, member.Hostname)
		}
	}
	hostfile := Step{Name: "hostfile", Title: "list the compute nodes in " + Hostfile, Want: File{Hostfile, lines(compute...)}}
	if !profiles.On(c.Profile.Manage.Hosts) {
		return []Step{hostfile}
	}
	block := Block{"/etc/hosts", true, lines(hosts...)}
	want := Script{Test: block.Check() + "check_own_name\n", Do: block.Apply() + "free_own_name\n"}
	return []Step{{Name: stepNames, Title: "name every node in /etc/hosts, and take its own name off loopback", Want: want}, hostfile}
}

// aliases starts with the full name, which keeps `hostname -f` as it was.
func aliases(member profiles.Member) []string {
	short, _, _ := strings.Cut(member.Hostname, ".")
	var names []string
	for _, name := range []string{member.Hostname, short, member.Name} {
		if _, err := netip.ParseAddr(name); err != nil && !strings.HasPrefix(name, "localhost") && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
