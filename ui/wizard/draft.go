package wizard

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"

	"github.com/adrg/xdg"

	"github.com/hpcsetup/hpcsetup/profiles"
)

// A draft is the profile as it stood when the wizard was left. Beside it stands the path of the one that was being edited.

func draftFile() string { return filepath.Join(xdg.StateHome, "hpcsetup", "draft.yaml") }

func originFile() string { return draftFile() + ".origin" }

func hasDraft() bool { return profiles.CheckReadable(draftFile()) == nil }

// keepDraft reports whether there were answers to keep.
func (s *session) keepDraft() (bool, error) {
	if s.Replay || s.Fleeting || s.Profile == nil || !s.Profile.HasNodes() {
		return false, nil
	}
	if text, err := s.Profile.Text(draftFile()); err != nil || bytes.Equal(text, s.saved) {
		return false, err
	}
	draft := *s.Profile
	return true, errors.Join(draft.Save(draftFile()), os.WriteFile(originFile(), []byte(profiles.LocalPath(".", s.Profile.File)), 0o600))
}

func loadDraft() (*profiles.Profile, error) {
	p, err := profiles.Load(draftFile())
	if err != nil {
		return nil, err
	}
	origin, _ := os.ReadFile(originFile()) // without it, the draft is of a new profile
	p.File = string(origin)
	return p, nil
}

// markSaved notes that the profile, as it stands, needs no draft.
func (s *session) markSaved() { s.saved, _ = s.Profile.Text(draftFile()) }

func dropDraft() {
	os.Remove(draftFile())
	os.Remove(originFile())
}
