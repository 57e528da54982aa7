package wizard

import (
	"context"
	"errors"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/profiles/resolve"
	"github.com/hpcsetup/hpcsetup/steps/engine"
	"github.com/hpcsetup/hpcsetup/ui/text"
)

func openProbe(s *session) screen {
	s.offline = false
	w := newWork(s, s.probe)
	if !s.Replay {
		w.offline = s.goOffline
	}
	return w
}

func (s *session) probe(ctx context.Context) error {
	run, err := engine.New(s.Profile, s.Engine)
	if err != nil {
		return err
	}
	if s.run != nil {
		s.run.Close()
	}
	s.run = run
	if err := run.Probe(ctx); err != nil {
		return err
	}
	s.found = found{computing: run.Computing(), summary: run.Summary(), resolver: run.Resolver}
	if s.found.names, s.found.nodes = run.Answered(); len(s.found.names) == 0 && !s.Replay {
		return errors.New(ansi.Strip(strings.Join(text.Problems(s.found.summary, 0), "\n")))
	}
	return nil
}

func (s *session) goOffline() {
	s.offline, s.found = true, found{resolver: func() (resolve.Resolver, error) {
		known, err := catalog.Load(s.Profile.Catalog)
		if err != nil || s.Profile.Stack.OS == "" {
			return resolve.Resolver{Catalog: known}, err
		}
		return resolve.Offline(known, s.Profile, "x86_64")
	}}
}
