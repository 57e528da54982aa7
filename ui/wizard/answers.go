package wizard

import (
	"maps"
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
)

// answers is the text of the forms as it was typed, so that going back loses none of it, right or not.
type answers struct {
	offered, filled bool
	start           string

	head, compute, jump, user, config string
	settings, users, osuCopy, saveAs  string
	sshd                              profiles.SSHD
}

// fill starts the answers from the profile, once.
func (s *session) fill() {
	if s.Profile == nil {
		s.Profile = &profiles.Profile{Version: profiles.Version}
	}
	if a, p := &s.answers, s.Profile; !a.filled {
		if a.filled = true; a.start != draftFile() {
			s.markSaved()
		}
		a.head, a.compute = p.Nodes.Head, computeText(p.Nodes)
		a.sshd = p.SSHD
		a.jump, a.user, a.config = strings.Join(p.SSH.Jump, ", "), p.SSH.User, p.SSH.Config
		a.settings, a.users, a.osuCopy = settingsText(p.SSHD.Settings), strings.Join(p.Users, ", "), p.Stack.OSU.URL
	}
}

func settingsText(settings map[string]string) string {
	var items []string
	for _, keyword := range slices.Sorted(maps.Keys(settings)) {
		items = append(items, keyword+" "+settings[keyword])
	}
	return strings.Join(items, "; ")
}

func parseSettings(text string) map[string]string {
	settings := map[string]string{}
	for item := range strings.SplitSeq(text, ";") {
		if keyword, value, _ := strings.Cut(strings.TrimSpace(item), " "); keyword != "" {
			settings[keyword] = strings.TrimSpace(value)
		}
	}
	return settings
}
