package wizard

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/hostlist"
	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/ui/text"
)

func openNodes(s *session) screen {
	s.fill()
	a, p := &s.answers, s.Profile
	var named profiles.Nodes
	known := slices.DeleteFunc(remote.ConfiguredHosts(p.SSH.Config), func(host string) bool { return !hostlist.Valid(host) })
	intro := []string{"Name the nodes as you would to ssh. Nothing changes until you accept a plan."}
	if len(known) > 0 {
		intro = append(intro, text.Faint.Render(ansi.Truncate("Your ssh_config has "+hostlist.Fold(known), s.width-4, "…")))
	}
	return newForm(func() {
		if a.compute != computeText(p.Nodes) {
			p.Nodes = named
		}
		p.Nodes.Head = strings.TrimSpace(a.head)
		p.SSH.Config, p.SSH.User, p.SSH.Jump = profiles.LocalPath(".", strings.TrimSpace(a.config)), strings.TrimSpace(a.user), words(a.jump)
	},
		input("Compute nodes", "gpu[01-16,20]; or ./hosts.ini, slurm.conf, CSV", &a.compute, func(answer string) (err error) {
			if a.compute != computeText(p.Nodes) || !p.HasNodes() {
				named, err = parseCompute(answer)
			}
			return err
		}).Suggestions(hostlist.Ranges(known)),
		input("Head node", "the first compute node", &a.head, profiles.Optional(profiles.CheckHost)).Suggestions(known),
		input("Jump hosts", "as ssh_config says; or ops@gate.example.org, login1", &a.jump, eachWord(profiles.CheckJump)).Suggestions(known),
		input("Log in as", "as ssh_config says; needs root or sudo", &a.user, profiles.Optional(profiles.CheckLogin)),
		input("ssh_config", "your own", &a.config, profiles.Optional(checkLocalFile)),
	).saying(intro...)
}

// pick divides a file from the group or column to take from it.
const pick = "#"

func computeText(nodes profiles.Nodes) string {
	if nodes.From != "" && len(nodes.Compute) == 0 {
		return strings.TrimSuffix(nodes.From+pick+nodes.Group+nodes.Column, pick)
	}
	return strings.Join(nodes.Compute, " ")
}

// parseCompute takes a range, or a file, which it knows by a slash or by its being there with an ending.
func parseCompute(answer string) (profiles.Nodes, error) {
	path, part, _ := strings.Cut(answer, pick)
	if !strings.Contains(path, "/") && (filepath.Ext(path) == "" || checkLocalFile(path) != nil) {
		return profiles.Nodes{Compute: profiles.List{answer}}, profiles.CheckHosts(answer)
	}
	nodes := profiles.Nodes{From: profiles.LocalPath(".", path), Group: part}
	if strings.EqualFold(filepath.Ext(path), ".csv") {
		nodes.Group, nodes.Column = "", part
	}
	if err := nodes.Read(); err != nil {
		return nodes, fmt.Errorf("%w (here, a group or column follows the file, as in hosts.ini%sgpu)", err, pick)
	}
	return nodes, nil
}

func checkLocalFile(path string) error { return profiles.CheckReadable(profiles.LocalPath(".", path)) }
