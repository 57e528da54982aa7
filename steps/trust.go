package steps

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// keyFile is each trusted user's key, within their home.
const keyFile = ".ssh/id_hpcsetup"

// KeyStep is the name of the step that gives a user their key.
func KeyStep(user string) string { return "key of " + user }

func trustStep(user string) string { return "trust of " + user }

// RelayNeeds names the steps after which the MPI account can log in between two nodes.
func (c Cluster) RelayNeeds() []string {
	return []string{stepNames, stepHostKeys, stepAccount, KeyStep(c.Profile.Account()), trustStep(c.Profile.Account())}
}

// ReadKey is the script that prints a user's private key. It needs the Library.
func ReadKey(user string) string { return asUser(user, shell.Line("cat", keyFile)) }

// asUser runs shell as a user, in their home. Root may not be able to read it, and must not follow links in it.
func asUser(user, script string) string { return shell.Line("as_user", user, script) }

// trust lets each user log in from any node to any other, and from nowhere else, with host keys that were verified.
func (c Cluster) trust() []Step {
	var known []string
	for _, member := range c.Lock.Roster {
		names := append(aliases(member), member.Address)
		if member.Port != 22 {
			for i, name := range names {
				names[i] = fmt.Sprintf("[%s]:%d", name, member.Port)
			}
		}
		known = append(known, strings.Join(names, ",")+" "+member.HostKey)
	}
	const knownHosts = "/etc/ssh/ssh_known_hosts"
	steps := []Step{{Name: stepHostKeys, Title: "list every node's verified host key in " + knownHosts, Want: Block{knownHosts, false, lines(known...)}}}
	// Naming any key turns the default ones off, so they are named too.
	config := Block{".ssh/config", false, lines(c.clientConfig("IdentityFile ~/"+keyFile, "IdentityFile ~/.ssh/id_rsa", "IdentityFile ~/.ssh/id_ecdsa", "IdentityFile ~/.ssh/id_ed25519")...)}
	for _, user := range c.Profile.Trusted() {
		public, requires := c.Lock.Keys[user], shell.Line("require_ordinary_user", user)
		if user == profiles.DefaultAccount && c.Profile.RunAs == "" {
			requires = ""
		}
		authorized := Block{".ssh/authorized_keys", false, lines(fmt.Sprintf(`from="%s" %s hpcsetup`, strings.Join(c.addresses(), ","), public))}
		steps = append(steps, Step{
			Name: KeyStep(user), Title: "give " + user + " a key of their own, ~/" + keyFile,
			Needs: []string{stepAccount}, Requires: requires, KeyOf: user,
			Want: Script{
				Test: asUser(user, shell.Line("check_key", keyFile, public)),
				Do:   shell.Line("remember trust", user) + shell.Line("put_key", user, keyFile, public),
			},
		}, Step{
			Name: trustStep(user), Title: "let " + user + " log in between nodes, from cluster addresses only",
			Needs: []string{KeyStep(user)}, Requires: requires,
			Want: Script{
				Test: asUser(user, authorized.Check()+config.Check()),
				Do:   asUser(user, shell.Line("unless_done", authorized.Check()+config.Check(), authorized.put()+config.put())),
			},
		})
	}
	return append(steps, c.hostTrust()...)
}

// clientConfig gives the cluster's nodes their ports, and some settings.
func (c Cluster) clientConfig(settings ...string) (config []string) {
	byPort := map[int][]string{}
	for _, member := range c.Lock.Roster {
		byPort[member.Port] = append(append(byPort[member.Port], aliases(member)...), member.Address)
	}
	for _, port := range slices.Sorted(maps.Keys(byPort)) {
		// Old versions of ssh cannot read long lines.
		for names := range slices.Chunk(byPort[port], 24) {
			config = append(config, "Host "+strings.Join(names, " "), fmt.Sprint("  Port ", port))
			for _, setting := range settings {
				config = append(config, "  "+setting)
			}
		}
	}
	// Lines that are added below must not fall under our last Host.
	return append(config, "Host *")
}
