package wizard

import (
	"errors"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/steps"
)

func openAccess(s *session) screen {
	a, p := &s.answers, s.Profile
	return newForm(func() {
		if a.settings != settingsText(p.SSHD.Settings) {
			p.SSHD.Settings = parseSettings(a.settings)
		}
		p.Users = words(a.users)
	},
		input("sshd settings", "none; or ClientAliveInterval 60; PasswordAuthentication no", &a.settings, func(text string) error {
			if text != "" && !profiles.On(p.Manage.SSHD) {
				return errors.New("this profile leaves sshd to the site (manage.sshd)")
			}
			return profiles.CheckSettings(parseSettings(text))
		}).Description("Unless the site sets it, you also get "+settingsText(steps.DefaultSSHD)+"."),
		input("Users who run MPI", "none; or maria, chen", &a.users, eachWord(profiles.CheckTrusted)).
			Description("Each gets a key that works between these nodes only. Tests run as "+p.Account()+"."),
	).saying("A change to sshd is tried on one node first. Every node undoes it by itself unless a new login proves that you can still get in.")
}
