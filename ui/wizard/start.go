package wizard

import (
	"strings"

	"charm.land/huh/v2"

	"github.com/hpcsetup/hpcsetup/profiles"
)

// openStart offers the saved profiles and the presets, unless one was named.
func openStart(s *session) screen {
	if s.Profile != nil && !s.answers.offered {
		return nil
	}
	s.answers.offered = true
	options := []huh.Option[string]{huh.NewOption("A new cluster", "")}
	if hasDraft() {
		options = append(options, huh.NewOption("The draft that you left", draftFile()))
	}
	for _, name := range profiles.Saved() {
		options = append(options, huh.NewOption("Saved: "+name, profiles.SavedFile(name)))
	}
	for _, name := range profiles.Presets() {
		options = append(options, huh.NewOption("Preset: "+name, profiles.PresetPrefix+name))
	}
	choice := s.answers.start
	var loaded *profiles.Profile
	field := huh.NewSelect[string]().Title("Start from").Options(options...).Value(&choice).DescriptionFunc(func() string {
		if name, isPreset := strings.CutPrefix(choice, profiles.PresetPrefix); isPreset {
			return profiles.PresetSummary(name)
		}
		return "You can change every answer on the way."
	}, &choice).Validate(func(name string) (err error) {
		if loaded = nil; name == draftFile() {
			loaded, err = loadDraft()
		} else if name != "" {
			loaded, err = profiles.Load(name)
		}
		return err
	})
	return newForm(func() {
		if choice != s.answers.start {
			s.Profile, s.answers = loaded, answers{offered: true, start: choice}
		}
	}, field)
}
