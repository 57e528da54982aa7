package wizard

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/ui/text"
)

func openPlanning(s *session) screen {
	return newWork(s, func(ctx context.Context) (err error) {
		if err := s.Profile.Check(); err != nil {
			return err
		}
		s.board.Reset(s.run.Summary().Order)
		s.plan, err = s.run.Plan(ctx)
		return err
	})
}

func openReview(s *session) screen {
	if s.Yes || s.Replay && len(s.plan.Changes) == 0 {
		return nil
	}
	accept := hint("enter", "continue")
	if s.Replay {
		accept = hint("enter", "apply this plan")
	}
	return newPage(accept, func(width int) []string {
		lines := text.Plan(s.plan, width)
		if len(s.plan.Changes) == 0 {
			lines = append(lines, "", "There is nothing to change.")
		}
		return lines
	})
}

func openSave(s *session) screen {
	p := s.Profile
	if s.answers.saveAs == "" {
		s.answers.saveAs = strings.TrimPrefix(cmp.Or(p.Handle(), "cluster"), profiles.PresetPrefix)
	}
	// Saving is the check, so that a file that cannot be written is reported here and the answers are not lost.
	save := func(target string) error {
		file := profiles.LocalPath(".", target)
		if !strings.ContainsRune(target, '/') && !strings.HasSuffix(target, ".yaml") {
			if err := profiles.CheckName(target); err != nil {
				return err
			}
			file, p.Name = profiles.SavedFile(target), cmp.Or(p.Name, target)
		}
		if _, err := os.Stat(file); err == nil && file != profiles.LocalPath(".", p.File) {
			return fmt.Errorf("%s already exists; choose another name", file)
		}
		return p.Save(file)
	}
	return newForm(func() {}, input("Save the profile as", "a name, or a path", &s.answers.saveAs, save)).
		saying("The profile replays this install, and its lock gives later nodes the same bytes.", text.Bold.Render("Enter saves it and starts the install."))
}
