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
	var known, addresses []string
	byPort := map[int][]string{}
	for _, member := range c.Lock.Roster {
		names := append(aliases(member), member.Address)
		addresses, byPort[member.Port] = append(addresses, member.Address), append(byPort[member.Port], names...)
		if member.Port != 22 {
			for i, name := range names {
				names[i] = fmt.Sprintf("[%s]:%d", name, member.Port)
			}
		}
		known = append(known, strings.Join(names, ",")+" "+member.HostKey)
	}
	const knownHosts = "/etc/ssh/ssh_known_hosts"
	steps := []Step{{Name: stepHostKeys, Title: "list every node's verified host key in " + knownHosts, Want: Block{knownHosts, false, lines(known...)}}}
	config := Block{".ssh/config", false, clientConfig(byPort)}
	for _, user := range c.Profile.Trusted() {
		public, requires := c.Lock.Keys[user], shell.Line("require_ordinary_user", user)
		if user == profiles.DefaultAccount && c.Profile.RunAs == "" {
			requires = ""
		}
		authorized := Block{".ssh/authorized_keys", false, lines(fmt.Sprintf(`from="%s" %s hpcsetup`, strings.Join(addresses, ","), public))}
		steps = append(steps, Step{
			Name: KeyStep(user), Title: "give " + user + " a key of their own, ~/" + keyFile,
			Needs: []string{stepAccount}, Requires: requires, KeyOf: user,
			Want: Script{
				Test: asUser(user, shell.Line("check_key", keyFile, public)),
				Do:   shell.Line("remember trust", user) + shell.Line("put_key", user, keyFile),
			},
		}, Step{
			Name: trustStep(user), Title: "let " + user + " log in between nodes, from cluster addresses only",
			Needs: []string{KeyStep(user)}, Requires: requires,
			Want: Script{
				Test: asUser(user, authorized.Check()+config.Check()),
				Do:   asUser(user, authorized.put()+config.put()),
			},
		})
	}
	return steps
}

func clientConfig(byPort map[int][]string) Content {
	var config []string
	for _, port := range slices.Sorted(maps.Keys(byPort)) {
		// Old versions of ssh cannot read long lines.
		for names := range slices.Chunk(byPort[port], 24) {
			config = append(config, "Host "+strings.Join(names, " "), fmt.Sprint("  Port ", port))
			// Naming any key turns the default ones off, so they are named too.
			for _, file := range []string{keyFile, ".ssh/id_rsa", ".ssh/id_ecdsa", ".ssh/id_ed25519"} {
				config = append(config, "  IdentityFile ~/"+file)
			}
		}
	}
	// Lines that the user adds below must not fall under our last Host.
	return lines(append(config, "Host *")...)
}
