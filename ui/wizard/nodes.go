package wizard

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/steps/engine"
	"github.com/hpcsetup/hpcsetup/ui/text"
)

func openNodes(s *session) screen {
	s.fill()
	a, p := &s.answers, s.Profile
	var named profiles.Nodes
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
		}),
		input("Head node", "the first compute node", &a.head, profiles.Optional(profiles.CheckHost)),
		input("Jump hosts", "as ssh_config says; or ops@gate.example.org, login1", &a.jump, eachWord(profiles.CheckJump)),
		input("Log in as", "as ssh_config says; needs root or sudo", &a.user, profiles.Optional(profiles.CheckLogin)),
		input("ssh_config", "your own", &a.config, profiles.Optional(checkLocalFile)),
	).saying("Name the nodes as you would to ssh. Nothing changes until you accept a plan.")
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

func openProbe(s *session) screen {
	return newWork(s, func(ctx context.Context) (err error) {
		if s.run != nil {
			s.run.Close()
		}
		if s.run, err = engine.New(s.Profile, s.Engine); err != nil {
			return err
		}
		if err := s.run.Probe(ctx); err != nil {
			return err
		}
		if names, _ := s.run.Answered(); len(names) == 0 && !s.Replay {
			return errors.New(ansi.Strip(strings.Join(text.Problems(s.run.Summary(), 0), "\n")))
		}
		return nil
	})
}
