package profiles

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hpcsetup/hpcsetup/profiles/hostlist"
)

var (
	plainName   = regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_. -]{0,63}$`)
	userName    = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.@-]{0,63}$`)
	jumpHost    = regexp.MustCompile(`^([A-Za-z0-9_][A-Za-z0-9_.@-]*@)?([A-Za-z0-9_][A-Za-z0-9_.-]*|\[[0-9A-Fa-f:.]+\])(:\d{1,5})?$`)
	directory   = regexp.MustCompile(`^(/[A-Za-z0-9_+-][A-Za-z0-9_.+-]*)+/?$`)
	condaSpec   = regexp.MustCompile(`^[a-z0-9_][a-z0-9_.-]*(=[A-Za-z0-9_.*]+){0,2}$`)
	packageSpec = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.+-]*[A-Za-z0-9+](=[A-Za-z0-9_.+:~*?-]+)?$`)
	pipSpec     = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]*(\[[A-Za-z0-9_,-]+\])?( ?[<>=!~]=? ?[A-Za-z0-9_.*+!-]+,?)*$`)
	word        = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.+-]{0,99}$`)
	moduleName  = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.+@/-]*$`)
	sha256Hex   = regexp.MustCompile(`^[0-9a-f]{64}$`)
)

// Check returns the first fault in the profile's values. The catalog's versions are for resolve to check.
func (p *Profile) Check() error {
	type rule struct {
		key   string
		fault error
	}
	_, rateFault := ParseRate(p.Fabric.Rate)
	sshdKey, sshdFault := p.SSHD.Check()
	rules := []rule{
		{"version", unless(p.Version == Version, "start the file with the line `version: %d`", Version)},
		{"name", Optional(CheckName)(p.Name)},
		{"catalog", Optional(CheckReadable)(p.Catalog)},
		{"ssh.user", Optional(CheckLogin)(p.SSH.User)},
		{"ssh.jump", each(p.SSH.Jump, CheckJump)},
		{"nodes.head", Optional(CheckHost)(p.Nodes.Head)},
		{"ssh.client", unless(slices.Contains([]string{"", "builtin", "openssh"}, p.SSH.Client), "%q is not builtin or openssh", p.SSH.Client)},
		{"proxy", p.Proxy.check()},
		{"nodes", unless(p.Nodes.From != "" || p.Nodes.Group+p.Nodes.Column == "", "group and column pick from a file; name it as from")},
		{"nodes.compute", CheckHosts(p.Nodes.lists()...)},
		{"fabric.transport", unless(slices.Contains([]string{"", Auto, RDMA, TCP}, p.Fabric.Transport), "%q is not a transport; use auto, rdma or tcp", p.Fabric.Transport)},
		{"fabric.rate", rateFault},
		{"fabric.rails", p.Fabric.checkRails()},
		{"fabric.thresholds", p.Fabric.Thresholds.check()},
		{"fabric.network", Optional(checkNetwork)(p.Fabric.Network)},
		{"fabric.ipoib", Optional(checkNetwork)(p.Fabric.IPoIB)},
		{"fabric.opensm", each(p.Fabric.OpenSM, func(host string) error {
			return unless(host == p.Nodes.Head || slices.Contains(p.Compute(), host), "%q is not one of the profile's nodes", host)
		})},
		{"reboot.wait", Optional(checkTime(10*time.Second, 24*time.Hour))(p.Reboot.Wait)},
		{"reboot", unless(p.Reboot.Batch >= 0 && p.Reboot.Failures >= 0, "batch and failures cannot be negative")},
		{"stack.breaks", each(p.Stack.Breaks, func(name string) error {
			return unless(slices.Contains([]string{"lustre", "beegfs", "nfs"}, name), "%q is not lustre, beegfs or nfs", name)
		})},
		{"sshd." + sshdKey, sshdFault},
		{"manage.sshd", unless(On(p.Manage.SSHD) || len(p.SSHD.Keywords()) == 0, "it is off, so what stands under sshd would be ignored; remove one of the two")},
		{"account_groups", cmp.Or(each(p.AccountGroups, CheckLogin), unless(p.RunAs == "" || p.AccountGroups == nil, "they are for hpcsetup's own account, and run_as names another"))},
		{"stack.lock_wait", Optional(checkTime(time.Second, 24*time.Hour))(p.Stack.LockWait)},
		{"users", each(p.Users, CheckTrusted)},
		{"run_as", Optional(CheckTrusted)(p.RunAs)},
		{"stack.extras", checkExtras(p.Stack.Extras)},
		{"stack.packages", each(p.Stack.Packages, CheckPackage)},
		{"stack.pip", each(p.Stack.Pip, checkPip)},
		{"stack.settings", each(slices.Sorted(maps.Values(p.Stack.Settings)), CheckWord)},
		{"stack.downloads", Optional(CheckReadable)(p.Stack.Downloads)},
		{"stack.jobs", unless(p.Stack.Jobs >= 0, "it cannot be negative")},
		{"stack.hold_kernel", unless(!p.Stack.HoldKernel || On(p.Manage.Pins), "manage.pins is off, so it would be ignored; remove one of the two")},
		{"paths.prefix", Optional(CheckDirectory)(p.Paths.Prefix)},
		{"paths.modules", Optional(CheckDirectory)(p.Paths.Modules)},
	}
	for _, key := range p.Stack.Keys() {
		rules = append(rules, rule{Place(key), p.Stack.Component(key).check(key)})
	}
	for _, r := range rules {
		if r.fault != nil {
			return p.Errorf(r.key, "%v", r.fault)
		}
	}
	return nil
}

// CheckName accepts a name that can also be a file's.
func CheckName(name string) error {
	return unless(plainName.MatchString(name), "%q is not a name; use up to 64 letters, digits, spaces, '.', '-' and '_'", name)
}

// CheckLogin accepts a user name.
func CheckLogin(user string) error {
	return unless(userName.MatchString(user), "%q is not a user name; use letters, digits, '.', '-' and '_'", user)
}

// CheckTrusted accepts a user who may log in from node to node.
func CheckTrusted(user string) error {
	return cmp.Or(CheckLogin(user), unless(user != "root", "root never gets node-to-node trust; name an ordinary user"))
}

// CheckJump accepts one jump host.
func CheckJump(hop string) error {
	return unless(jumpHost.MatchString(hop), "%q is not a jump host; write [user@]host[:port], and several as a list", hop)
}

// CheckHost accepts one host.
func CheckHost(host string) error {
	return unless(hostlist.Valid(host), "%q is not one host name; use letters, digits, '.', '-' and '_'", host)
}

// CheckHosts accepts ranges that name at least one host.
func CheckHosts(lists ...string) error {
	hosts, err := hostlist.Expand(lists...)
	return cmp.Or(err, unless(len(hosts) > 0, "name at least one node, as in gpu[01-16]"))
}

// CheckWord accepts a version or a setting, which becomes part of paths, URLs and shell.
func CheckWord(value string) error {
	return unless(word.MatchString(value), "%q is not one word of letters, digits, '.', '+', '-' and '_'", value)
}

// CheckDigest accepts a SHA-256.
func CheckDigest(digest string) error {
	return unless(sha256Hex.MatchString(digest), "sha256 is 64 digits of 0-9 and a-f, as sha256sum prints them")
}

// CheckPackage accepts one of the distribution's packages. A '-' at the end would have apt remove it.
func CheckPackage(spec string) error {
	return unless(packageSpec.MatchString(spec), "%q is not a package; write name or name=version, and several as a list", spec)
}

func checkPip(spec string) error {
	return unless(pipSpec.MatchString(spec), "%q is not a requirement; write it as in numpy or onnx==1.6.0", spec)
}

func checkExtras(extras []Component) error {
	seen := map[string]bool{}
	for _, extra := range extras {
		if slices.Contains(Components, extra.Name()) {
			return fmt.Errorf("%s has a key of its own; move it to stack.%[1]s", extra.Name())
		}
		if extra.Use == "" || seen[extra.Name()] {
			return fmt.Errorf("%q is empty or there twice; name each extra once", extra.Name())
		}
		seen[extra.Name()] = true
	}
	return nil
}

func (c *Component) check(key string) error {
	return cmp.Or(
		unless(c.Path == "" && len(c.Module) == 0 || strings.EqualFold(c.Use, Existing) && (key == "mpi" || key == "osu"), "path and module are for an mpi or osu with `use: existing`"),
		Optional(CheckDirectory)(c.Path),
		each(c.Module, func(name string) error {
			return unless(moduleName.MatchString(name), "%q is not a module; write it as in openmpi/4.1, and several as a list", name)
		}),
		unless(c.Use != "" || reflect.ValueOf(*c).IsZero(), "the long form needs `use`, as in {use: openmpi@5.0.10, from: conda-forge}"),
		each(strings.Split(c.Use, "@"), Optional(CheckWord)),
		Optional(CheckDigest)(c.SHA256),
		Optional(CheckWord)(c.Git),
		each(c.With, func(spec string) error {
			return unless(condaSpec.MatchString(spec), "%q is not a package; write name or name=version", spec)
		}),
	)
}

// CheckReadable accepts a file on the workstation.
func CheckReadable(file string) error {
	if _, err := os.Stat(file); err != nil {
		return fmt.Errorf("%s: %w; correct the path", file, errors.Unwrap(err))
	}
	return nil
}

func checkNetwork(network string) error {
	_, err := netip.ParsePrefix(network)
	return unless(err == nil, "%q is not a subnet; write it as in 10.1.0.0/16", network)
}

func checkTime(least, most time.Duration) func(string) error {
	return func(text string) error {
		span, err := time.ParseDuration(text)
		return unless(err == nil && span >= least && span <= most, "%q is not a time from %.0fs to %.0fh; write it as in 90s or 20m", text, least.Seconds(), most.Hours())
	}
}

// CheckDirectory accepts one on a node.
func CheckDirectory(path string) error {
	return unless(directory.MatchString(path), "%q is not an absolute path of letters, digits, '.', '+', '-' and '_'", path)
}

func unless(holds bool, format string, args ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(format, args...)
}

// Optional makes a check accept the empty value too.
func Optional(check func(string) error) func(string) error {
	return func(value string) error {
		if value == "" {
			return nil
		}
		return check(value)
	}
}

func each(values []string, check func(string) error) error {
	for _, value := range values {
		if err := check(value); err != nil {
			return err
		}
	}
	return nil
}
