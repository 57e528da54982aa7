package wizard

import (
	"errors"

	"charm.land/huh/v2"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/steps"
)

const asItIs = "as the site has it"

func openAccess(s *session) screen {
	a, p := &s.answers, s.Profile
	policy := func() profiles.SSHD {
		sshd := p.SSHD
		if a.settings != settingsText(sshd.Settings) {
			sshd.Settings = parseSettings(a.settings)
		}
		return sshd
	}
	check := func(string) error {
		if len(policy().Keywords()) > 0 && !profiles.On(p.Manage.SSHD) {
			return errors.New("this profile leaves sshd to the site (manage.sshd)")
		}
		_, fault := policy().Check()
		return fault
	}
	return newForm(func() { p.SSHD, p.Users = policy(), words(a.users) },
		choice("Root login       ", &p.SSHD.RootLogin, "", asItIs, "key", "by key only", "no", "no", "yes", "yes"),
		choice("Password login   ", &p.SSHD.PasswordLogin, "", asItIs, "no", "no, and no one-time codes", "yes", "yes"),
		choice("MaxStartups      ", &p.SSHD.MaxStartups, "", "the site's, or else "+steps.DefaultSSHD["MaxStartups"], "100:30:200", "100:30:200", "1000:30:2000", "1000:30:2000"),
		choice("Between the nodes", &p.SSHD.Trust, "", "a key for each user named below", profiles.TrustHosts, "host-based, for all but administrators"),
		input("More sshd settings", "none; or ClientAliveInterval 60; X11Forwarding no", &a.settings, check),
		input("Users who run MPI", "none; or maria, chen", &a.users, eachWord(profiles.CheckTrusted)),
	).saying("Each node undoes a change to sshd unless a new login proves that you get in.")
}

// choice is one line of a form. It takes values and their words in turn, and keeps a value that is not among them.
func choice(title string, value *string, options ...string) *huh.Select[string] {
	var offered []huh.Option[string]
	known := false
	for i := 0; i < len(options); i += 2 {
		offered, known = append(offered, huh.NewOption(options[i+1], options[i])), known || options[i] == *value
	}
	if !known {
		offered = append(offered, huh.NewOption(*value, *value))
	}
	return huh.NewSelect[string]().Title(title + " ").Inline(true).Options(offered...).Value(value)
}
