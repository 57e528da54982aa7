package wizard

import (
	"errors"
	"strings"

	"charm.land/huh/v2"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/ui/text"
)

const asItIs = "as the site has it; or "

func openAccess(s *session) screen {
	a, p := &s.answers, s.Profile
	policy := func() profiles.SSHD {
		sshd := a.sshd
		for _, value := range []*string{&sshd.RootLogin, &sshd.PasswordLogin, &sshd.MaxStartups, &sshd.Trust} {
			*value = strings.TrimSpace(*value)
		}
		if a.settings != settingsText(sshd.Settings) {
			sshd.Settings = parseSettings(a.settings)
		}
		return sshd
	}
	// Each field answers only for itself, so that a fault in one cannot trap the cursor in another.
	check := func(own string) func(string) error {
		return func(text string) error {
			if text != "" && !profiles.On(p.Manage.SSHD) {
				return errors.New("this profile leaves sshd to the site (manage.sshd)")
			}
			if key, fault := policy().Check(); key == own {
				return fault
			}
			return nil
		}
	}
	line := func(title, placeholder string, value *string, check func(string) error) huh.Field {
		return input(text.Pad(title, 19), placeholder, value, check).Inline(true)
	}
	return newForm(func() { p.SSHD, p.Users = policy(), words(a.users) },
		line("Root login", asItIs+"key, no, yes", &a.sshd.RootLogin, check("root_login")),
		line("Password login", asItIs+"no, yes", &a.sshd.PasswordLogin, check("password_login")),
		line("MaxStartups", "the site's, or else "+steps.DefaultSSHD["MaxStartups"], &a.sshd.MaxStartups, check("max_startups")),
		line("Between the nodes", "keys, for the users below; or hostbased, for all", &a.sshd.Trust, check("trust")),
		line("More sshd settings", "none; or ClientAliveInterval 60; X11Forwarding no", &a.settings, check("settings")),
		line("Users who run MPI", "none; or maria, chen", &a.users, eachWord(profiles.CheckTrusted)),
	).saying("A change to sshd is tried on one node first. Every node undoes it by itself unless a new login proves that you can still get in.")
}
