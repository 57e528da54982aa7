package store

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// Proxy is the site's, with its password.
type Proxy struct {
	URL    *url.URL
	except []string
}

// SiteProxy takes a password from the environment, or else asks for it, if ask is not nil.
func SiteProxy(profile *profiles.Profile, ask func(question string) (string, error)) (*Proxy, error) {
	u, err := url.Parse(profile.Proxy.URL)
	if err != nil || u.User == nil {
		return &Proxy{u, profile.Proxy.Except}, err
	}
	password, given := os.LookupEnv(profiles.ProxyPasswordVariable)
	if !given && ask != nil {
		password, err = ask("Password for the proxy " + u.User.Username() + "@" + u.Host)
	}
	if !given && (ask == nil || err != nil) {
		return nil, profile.Errorf("proxy", "it needs a password; give it in %s, or run hpcsetup in a terminal", profiles.ProxyPasswordVariable)
	}
	u.User = url.UserPassword(u.User.Username(), password)
	return &Proxy{u, profile.Proxy.Except}, nil
}

// variables are what every program that fetches reads. They keep the password out of command lines.
func (p Proxy) variables() map[string]string {
	all := map[string]string{"http_proxy": p.URL.String(), "https_proxy": p.URL.String(), "no_proxy": strings.Join(p.except, ",")}
	for name, value := range maps.Clone(all) {
		all[strings.ToUpper(name)] = value
	}
	return all
}

// Use has this program and those that it starts fetch through the proxy.
func (p Proxy) Use() (err error) {
	for name, value := range p.variables() {
		err = errors.Join(err, os.Setenv(name, value))
	}
	// The default reads the environment only once, and the wizard may come back with another port.
	choose := httpproxy.FromEnvironment().ProxyFunc()
	http.DefaultTransport.(*http.Transport).Proxy = func(r *http.Request) (*url.URL, error) { return choose(r.URL) }
	return err
}

// exports is shell for a node, where sudo has cleared the environment.
func (p *Proxy) exports() (script string) {
	if p == nil {
		return ""
	}
	variables := p.variables()
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		script += "export " + shell.Set(name, variables[name])
	}
	return script
}
