package remote

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// endpoint is how the operator's ssh_config says to reach one host.
type endpoint struct {
	// settings holds what `ssh -G` printed, by keyword.
	settings map[string][]string
	name     string
	// args name it to ssh.
	args []string
	// jumps are the hosts before this one, the outermost first.
	jumps []string
}

// used holds the settings that we read. The other eighty would be kept for every node.
var used = func() map[string]bool {
	set := map[string]bool{}
	for keyword := range strings.FieldsSeq(`user hostname port hostkeyalias connecttimeout proxyjump proxycommand controlpath
		userknownhostsfile globalknownhostsfile hashknownhosts identityfile certificatefile identitiesonly identityagent pkcs11provider
		pubkeyauthentication passwordauthentication kbdinteractiveauthentication preferredauthentications gssapiauthentication hostbasedauthentication`) {
		set[keyword] = true
	}
	return set
}()

// describe asks OpenSSH, the only thing that reads every ssh_config rightly. A destination is [user@]host[:port].
func (p *Pool) describe(ctx context.Context, destination string) (*endpoint, error) {
	var args []string
	if p.options.Config != "" {
		args = append(args, "-F", p.options.Config)
	}
	user, host, port := split(destination)
	if user != "" {
		args = append(args, "-l", user)
	}
	if port != "" {
		args = append(args, "-p", port)
	}
	if err := p.lookups.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer p.lookups.Release(1)
	args = append(args, "--", host)
	out, err := shell.Output(exec.CommandContext(ctx, "ssh", append([]string{"-G", "-T"}, args...)...))
	if err != nil {
		return nil, fmt.Errorf("cannot read the SSH configuration: %w; make `ssh -G` work first", err)
	}
	e := &endpoint{name: host, args: args, settings: map[string][]string{}}
	for line := range strings.Lines(string(out)) {
		if keyword, value, _ := strings.Cut(strings.TrimSpace(line), " "); used[keyword] {
			keyword = strings.Clone(keyword)
			e.settings[keyword] = append(e.settings[keyword], strings.Clone(value))
		}
	}
	if jumps := e.get("proxyjump"); jumps != "" {
		e.jumps = strings.Split(jumps, ",")
	}
	// The older way to write a jump would cost the jump host a login, and the operator a code, for every node.
	if old := oldJump.FindStringSubmatch(e.get("proxycommand")); old != nil && old[1] == p.options.Config && (old[2] == "") != (old[3] == "") {
		e.jumps = []string{old[2] + old[3]}
	}
	return e, nil
}

var oldJump = regexp.MustCompile(`^ssh(?: -F (\S+))?(?: -q)?(?: (\w[\w.@-]*))? -W (?:%h:%p|\[%h\]:%p)(?: -q)?(?: (\w[\w.@-]*))?$`)

func split(destination string) (user, host, port string) {
	host = strings.TrimPrefix(destination, "ssh://")
	if before, after, found := strings.CutLast(host, "@"); found {
		user, host = before, after
	}
	if name, port, err := net.SplitHostPort(host); err == nil {
		return user, name, port
	}
	return user, strings.Trim(host, "[]"), ""
}

// get returns a setting's first value, with "none" as empty.
func (e *endpoint) get(keyword string) string {
	if values := e.settings[keyword]; len(values) > 0 && values[0] != "none" {
		return values[0]
	}
	return ""
}

func (e *endpoint) address() string { return net.JoinHostPort(e.get("hostname"), e.get("port")) }

// keyName is what the host's key is filed under. It is never the tunnel's peer address.
func (e *endpoint) keyName() string {
	if alias := e.get("hostkeyalias"); alias != "" {
		return net.JoinHostPort(alias, "22")
	}
	return e.address()
}

// timeout is the host's ConnectTimeout, if it has one.
func (e *endpoint) timeout(otherwise time.Duration) time.Duration {
	seconds, _ := strconv.Atoi(e.get("connecttimeout"))
	return cmp.Or(time.Duration(seconds)*time.Second, otherwise)
}

// knownHosts splits a list of files. ssh prints them unquoted, but each starts with a slash or a tilde.
func (e *endpoint) knownHosts(keyword string) []string {
	list := strings.NewReplacer(" /", "\n/", " ~", "\n~").Replace(e.get(keyword))
	var files []string
	for file := range strings.Lines(list) {
		files = append(files, e.expand(strings.TrimSpace(file)))
	}
	return files
}

var localUser = sync.OnceValue(func() *user.User {
	if current, err := user.Current(); err == nil {
		return current
	}
	return &user.User{Username: os.Getenv("USER"), HomeDir: os.Getenv("HOME")} // a directory's user, to a static binary
})

// expand fills in the tilde and the tokens that `ssh -G` leaves.
func (e *endpoint) expand(value string) string {
	if rest, ok := strings.CutPrefix(value, "~/"); ok {
		value = "%d/" + rest
	}
	return strings.NewReplacer("%%", "%", "%d", localUser().HomeDir, "%u", localUser().Username, "%n", e.name,
		"%h", e.get("hostname"), "%p", e.get("port"), "%r", e.get("user")).Replace(value)
}
