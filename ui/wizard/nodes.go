package wizard

import (
	"context"
	"errors"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/steps/engine"
	"github.com/hpcsetup/hpcsetup/ui/text"
)

func openNodes(s *session) screen {
	s.fill()
	a, p := &s.answers, s.Profile
	return newForm(func() {
		p.Nodes.Head = strings.TrimSpace(a.head)
		if a.compute != strings.Join(p.Nodes.Compute, " ") {
			p.Nodes.Compute = profiles.List{strings.TrimSpace(a.compute)}
		}
		p.SSH = profiles.SSH{Config: profiles.LocalPath(".", strings.TrimSpace(a.config)), User: strings.TrimSpace(a.user), Jump: words(a.jump)}
	},
		input("Compute nodes", "gpu[01-16,20]", &a.compute, func(list string) error { return profiles.CheckHosts(list) }),
		input("Head node", "the first compute node", &a.head, profiles.Optional(profiles.CheckHost)),
		input("Jump hosts", "as ssh_config says; or ops@gate.example.org, login1", &a.jump, eachWord(profiles.CheckJump)),
		input("Log in as", "as ssh_config says; needs root or sudo", &a.user, profiles.Optional(profiles.CheckLogin)),
		input("ssh_config", "your own", &a.config, profiles.Optional(checkLocalFile)),
	).saying("Name the nodes as you would to ssh. Nothing changes until you accept a plan.")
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
