package profiles

import (
	"errors"
	"net/url"
	"regexp"
)

// Proxy is the site's way out, for every fetch. Its password is never in the profile.
type Proxy struct {
	URL string `yaml:"url,omitempty"`
	// Except lists the hosts and domains that are reached directly.
	Except List `yaml:"except,omitempty,flow"`
}

// ProxyPasswordVariable holds the password of a proxy whose URL names a user.
const ProxyPasswordVariable = "HPCSETUP_PROXY_PASSWORD"

var exception = regexp.MustCompile(`^[A-Za-z0-9_.:/-]+$`)

// check never repeats the URL, which may hold a password.
func (p Proxy) check() error {
	if p.URL == "" {
		return unless(len(p.Except) == 0, "it needs a url")
	}
	u, err := url.Parse(p.URL)
	if err != nil || u.Scheme != "http" || u.Port() == "" || CheckHost(u.Hostname()) != nil || len(u.Path) > 1 {
		return errors.New("write its url as in http://proxy.example.org:3128, with USER@ before the host if it needs a login")
	}
	if _, has := u.User.Password(); has {
		return errors.New("a profile holds no password; leave USER@ in the url, and give the password when asked, or in " + ProxyPasswordVariable)
	}
	return each(p.Except, func(host string) error {
		return unless(exception.MatchString(host), "%q is not a host or a domain; write it as in mirror.example.org or .example.org", host)
	})
}
