package profiles

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
)

// The ways in which users get from node to node.
const (
	TrustKeys  = "keys"
	TrustHosts = "hostbased"
)

// SSHD is the operator's policy for the nodes' SSH servers. What it leaves out stays as the site has it.
type SSHD struct {
	// RootLogin is yes, no or key.
	RootLogin     string `yaml:"root_login,omitempty"`
	PasswordLogin string `yaml:"password_login,omitempty"`
	MaxStartups   string `yaml:"max_startups,omitempty"`
	// Trust is keys, for the listed users, or hostbased, for all.
	Trust         string            `yaml:"trust,omitempty"`
	Settings      map[string]string `yaml:"settings,omitempty"`
	RollbackAfter string            `yaml:"rollback_after,omitempty"`
}

// Grace is how long a node waits for a proven login before it takes an sshd change back.
func (s SSHD) Grace() time.Duration {
	grace, _ := time.ParseDuration(cmp.Or(s.RollbackAfter, "60s")) // Check vouches for it
	return grace
}

var (
	switches    = map[string]string{"yes": "yes", "true": "yes", "no": "no", "false": "no"}
	sshdKeyword = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]*$`)
	startups    = regexp.MustCompile(`^\d{1,5}(:\d{1,3}:\d{1,5})?$`)
)

// implied is the policy's own keys in sshd's words. A value that is not valid comes out empty.
func (s SSHD) implied() map[string]string {
	all := map[string]string{}
	if root := strings.ToLower(s.RootLogin); root == "key" {
		all["PermitRootLogin"] = "prohibit-password"
	} else if root != "" {
		all["PermitRootLogin"] = switches[root]
	}
	if s.PasswordLogin != "" {
		all["PasswordAuthentication"] = switches[strings.ToLower(s.PasswordLogin)]
	}
	if all["PasswordAuthentication"] == "no" { // PAM would still ask for one, under either name
		all["KbdInteractiveAuthentication"], all["ChallengeResponseAuthentication"] = "no", "no"
	}
	if s.MaxStartups != "" {
		all["MaxStartups"] = startups.FindString(s.MaxStartups)
	}
	if s.Trust == TrustHosts {
		all["HostbasedAuthentication"], all["HostbasedUsesNameFromPacketOnly"] = "yes", "no"
	}
	return all
}

// Keywords returns the whole policy in sshd's words.
func (s SSHD) Keywords() map[string]string {
	all := s.implied()
	maps.Copy(all, s.Settings)
	return all
}

// Check returns the first fault, and the key that has it.
func (s SSHD) Check() (key string, fault error) {
	implied := s.implied()
	for _, c := range []struct{ key, value, keyword, valid string }{
		{"root_login", s.RootLogin, "PermitRootLogin", "yes, no or key"},
		{"password_login", s.PasswordLogin, "PasswordAuthentication", "yes or no"},
		{"max_startups", s.MaxStartups, "MaxStartups", "a number, or three as in 100:30:200"},
	} {
		if c.value != "" && implied[c.keyword] == "" {
			return c.key, fmt.Errorf("%q is not %s", c.value, c.valid)
		}
	}
	if !slices.Contains([]string{"", TrustKeys, TrustHosts}, s.Trust) {
		return "trust", fmt.Errorf("%q is not %s or %s", s.Trust, TrustKeys, TrustHosts)
	}
	if err := Optional(checkTime(10*time.Second, time.Hour))(s.RollbackAfter); err != nil {
		return "rollback_after", err
	}
	return "settings", checkSettings(s.Settings, implied)
}

// checkSettings accepts those that each stay on their own line and leave the rest of the configuration alone.
func checkSettings(settings, implied map[string]string) error {
	seen := map[string]bool{}
	for keyword := range implied {
		seen[strings.ToLower(keyword)] = true
	}
	for _, keyword := range slices.Sorted(maps.Keys(settings)) {
		value, lower := settings[keyword], strings.ToLower(keyword)
		switch {
		case !sshdKeyword.MatchString(keyword):
			return fmt.Errorf("%q is not an sshd keyword; see sshd_config(5)", keyword)
		case lower == "match" || lower == "include":
			return fmt.Errorf("%s would change the meaning of the site's own lines; put it in a file of the site's", keyword)
		case strings.TrimSpace(value) == "" || strings.ContainsFunc(value, unicode.IsControl):
			return fmt.Errorf("%s needs a value on one line", keyword)
		case seen[lower]:
			return fmt.Errorf("%s is set twice, here or by another key of sshd; keep one", keyword)
		}
		seen[lower] = true
	}
	return nil
}
