package steps

import (
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

const (
	shostsFile = "/etc/ssh/shosts.equiv"
	sshConfig  = "/etc/ssh/ssh_config"
)

// hostTrust lets every ordinary user go from node to node on the nodes' own keys. sshd's side is among its settings.
func (c Cluster) hostTrust() []Step {
	if c.Profile.SSHD.Trust != profiles.TrustHosts {
		return nil
	}
	list := functions("hostbased") + shell.Line("list_trusted", c.addresses()...)
	// ssh-keysign reads this file too, and only what stands outside any Host.
	client := Block{sshConfig, true, lines(slices.Concat([]string{"EnableSSHKeysign yes"}, c.clientConfig("HostbasedAuthentication yes"))...)}
	return []Step{{
		Name: "host-based trust", Needs: []string{stepHostKeys},
		Title: "let every user but system accounts and those in sudoers log in between nodes, by " + strings.Join([]string{shostsFile, sshConfig}, " and "),
		Want: Script{
			Test: client.Check() + list + shell.Line("check_trusted", shostsFile),
			Do:   client.Apply() + list + shell.Line("put_trusted", shostsFile),
		},
	}}
}
