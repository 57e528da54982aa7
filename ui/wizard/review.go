package wizard

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/ui/text"
)

func openPlanning(s *session) screen {
	if s.offline {
		return nil
	}
	return newWork(s, s.makePlan)
}

func (s *session) makePlan(ctx context.Context) (err error) {
	if err := s.Profile.Check(); err != nil {
		return err
	}
	s.board.Reset(s.run.Summary().Order)
	s.plan, err = s.run.Plan(ctx)
	return err
}

// review is the plan, above the name to save its profile under.
type review struct {
	*page
	name *form
}

func openReview(s *session) screen {
	if s.Yes || s.Replay && len(s.plan.Changes) == 0 {
		return nil
	}
	plan := newPage(hint("enter", "apply this plan"), func(width int) []string {
		lines := text.Plan(s.plan, width)
		if len(s.plan.Changes) == 0 {
			lines = append(lines, "", "There is nothing to change.")
		}
		return lines
	})
	if s.Replay {
		return plan
	}
	if plan.accept = hint("enter", "save and install"); s.offline {
		plan.accept, plan.lines = hint("enter", "save"), func(int) []string {
			profile, _ := s.Profile.Text(s.Profile.File) // saving says what is wrong
			return append([]string{text.Bold.Render("The profile") + " (what it leaves out is decided by the nodes)", ""}, strings.Split(strings.TrimSpace(string(profile)), "\n")...)
		}
	}
	s.answers.saveAs = cmp.Or(s.answers.saveAs, strings.TrimPrefix(cmp.Or(s.Profile.Handle(), "cluster"), profiles.PresetPrefix))
	// Saving is the check, so that a file that cannot be written is reported here and the answers are not lost.
	return &review{plan, newForm(func() {}, input("Save the profile as ", "a name, or a path", &s.answers.saveAs, s.save).Inline(true))}
}

func (s *session) save(target string) error {
	p, file := s.Profile, profiles.LocalPath(".", target)
	if !strings.ContainsRune(target, '/') && !strings.HasSuffix(target, ".yaml") {
		if err := profiles.CheckName(target); err != nil {
			return err
		}
		file, p.Name = profiles.SavedFile(target), cmp.Or(p.Name, target)
	}
	if _, err := os.Stat(file); err == nil && file != profiles.LocalPath(".", p.File) {
		return fmt.Errorf("%s already exists; choose another name", file)
	}
	if err := p.Save(file); err != nil {
		return err
	}
	if s.markSaved(); s.answers.start == draftFile() {
		dropDraft()
	}
	if s.offline {
		s.outcome, s.err = &Outcome{Replay: s.replay()}, nil
	}
	return nil
}

func (r *review) Init() tea.Cmd { return r.name.Init() }

func (r *review) Update(msg tea.Msg) tea.Cmd {
	switch pressed, _ := msg.(tea.KeyPressMsg); pressed.String() {
	case "up", "down", "pgup", "pgdown":
		return r.page.Update(msg)
	case "esc":
		return back(r)
	}
	cmd := r.name.Update(msg)
	if r.name.submitted() {
		return next(r)
	}
	return cmd
}

func (r *review) View(width, height int) string {
	name := strings.TrimRight(r.name.View(width, 4), "\n ")
	return r.page.View(width, height-strings.Count(name, "\n")-2) + "\n\n" + name
}

func (r *review) Keys() []key.Binding { return r.page.Keys() }
