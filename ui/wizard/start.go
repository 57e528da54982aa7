package wizard

import (
	"charm.land/huh/v2"

	"github.com/hpcsetup/hpcsetup/profiles"
)

// openStart offers the saved profiles, if there are any and none was named.
func openStart(s *session) screen {
	saved := profiles.Saved()
	if len(saved) == 0 || s.Profile != nil && !s.answers.offered {
		return nil
	}
	s.answers.offered = true
	options := []huh.Option[string]{huh.NewOption("A new cluster", "")}
	for _, name := range saved {
		options = append(options, huh.NewOption("Saved: "+name, name))
	}
	choice := s.answers.start
	var loaded *profiles.Profile
	field := huh.NewSelect[string]().Title("Start from").Options(options...).Value(&choice).Validate(func(name string) (err error) {
		if loaded = nil; name != "" {
			loaded, err = profiles.Load(profiles.SavedFile(name))
		}
		return err
	})
	return newForm(func() {
		if choice != s.answers.start {
			s.Profile, s.answers = loaded, answers{offered: true, start: choice}
		}
	}, field)
}
