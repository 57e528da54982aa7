//go:build full

package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/e2e/standin"
)

var (
	chaosFaults = flag.Int("faults", 100, "how many the chaos test injects")
	chaosSeed   = flag.Uint64("seed", 1, "the chaos test's")
)

// fingerprint prints all that an apply leaves on a node, less the keys and dates that differ from lab to lab.
const fingerprint = `export LC_ALL=C
dpkg-query -W -f '${Package} ${Version} ${db:Status-Abbrev}\n'; dpkg --audit; apt-mark showauto; sshd -T | grep -i -e maxstartups -e permitroot
find /etc /opt /usr/share/modules /usr/share/chaos /var/lib/hpcsetup ! -name '*-' ! -name .pwd.lock ! -name .updated -printf '%p %y %m %u\n' | sed 's/prefix-.*/prefix/' | sort
cat /etc/hosts /etc/passwd /etc/group /etc/ssh/ssh_known_hosts /etc/ssh/sshd_config.d/* /etc/hpcsetup/* /var/lib/hpcsetup/home/.ssh/[ac]* /usr/share/chaos/* |
	sed -e 's/AAAA[^ ]*/KEY/' -e 's/10\.[0-9]*\.[0-9]*\./NET./g'
sort /var/lib/hpcsetup/ledger/journal; sha256sum /var/lib/hpcsetup/ledger/packages-before
systemctl list-timers --all | grep hpcsetup || true
ls -A /var/cache/hpcsetup/work /var/cache/hpcsetup/repository 2>/dev/null || true
for file in /var/cache/hpcsetup/artifacts/*; do [ ! -e "$file" ] || [ -e "${file%.sha256}.sha256" ] || echo "$file"; done`

// small are the places that can be filled. They are in memory, so a restart also loses them.
const small = "/opt /var/cache/hpcsetup /var/log/hpcsetup"

type chaos struct {
	*Lab
	t      *testing.T
	random *rand.Rand
}

// strike returns the fault's name, and what ends it.
func (c chaos) strike(run *Background) (string, func()) {
	t, host := c.t, c.Hosts()[c.random.IntN(c.Nodes+1)]
	restart := func(host string) func() {
		AsRoot(t, "podman", "restart", "--time", "0", c.Container(host)).Exits(0)
		return func() { c.Await(t, host, "systemctl is-active ssh") }
	}
	switch c.random.IntN(5) {
	case 0:
		_ = run.Process.Kill() // it may just have ended
		return "hpcsetup killed", func() {}
	case 1:
		return "bastion restarted", restart("bastion")
	case 2:
		return "node restarted", restart(host)
	case 3:
		// The node never hears that its connections have gone.
		c.Console(t, host, "ip link set eth0 down")
		c.Console(t, "bastion", "ss -K dst "+c.addresses()[host]+"; ss -Htnp dst "+c.addresses()[host]+` | sed -n 's/.*pid=\([0-9]*\).*/\1/p' | sort -u | xargs -r kill -9`)
		time.Sleep(time.Duration(c.random.IntN(1500)) * time.Millisecond)
		c.Console(t, host, "ip link set eth0 up")
		return "link cut", func() {}
	}
	c.Console(t, host, "for d in "+small+"; do if mountpoint -q $d; then cat /dev/zero >$d/filler || true; fi; done")
	return "disk filled", func() { c.Console(t, host, "for d in "+small+"; do rm -f $d/filler; done").Exits(0) }
}

func (c chaos) addresses() map[string]string {
	all, host := map[string]string{}, ""
	for line := range strings.Lines(Read(c.t, c.Path("ssh_config"))) {
		if words := strings.Fields(line); words[0] == "Host" {
			host = words[1]
		} else if words[0] == "HostName" {
			all[host] = words[1]
		}
	}
	return all
}

func TestChaos(t *testing.T) {
	site, first := standin.New(t), NewLab(t, 1, "--link-rate", "0")
	first.Online(t, "head", "apt-get install -y --no-install-recommends zstd bzip2 xz-utils environment-modules; rm -rf /var/lib/apt/lists/*")
	var packages []standin.Package
	for i := range 5 {
		p := standin.Package{Name: fmt.Sprint("link", i), Version: "1", Files: standin.Files{
			fmt.Sprint("/usr/share/link", i): noise(1 << 20),
			"/DEBIAN/preinst":                standin.Stub("sleep 0.1"),
			"/DEBIAN/postinst":               standin.Stub(fmt.Sprintf("sleep 0.1; mkdir -p /usr/share/chaos; echo %d >/usr/share/chaos/%[1]d", i)),
		}}
		if i > 0 {
			p.Fields = fmt.Sprint("Depends: link", i-1)
		}
		packages = append(packages, p)
	}
	site.Distribution(first, packages...)
	c := chaos{NewLab(t, 2, "--link-rate", "200mbit", "--image", first.Image(t, "head")), t, rand.New(rand.NewPCG(*chaosSeed, 0))}
	Write(t, c.Path("site.yaml"), "entries:\n- {name: tree, version: '2', from: conda-forge, conda: [tree], paths: {PATH: '{prefix}/bin'}}\n")
	profile := c.WriteProfile(t, "p", "catalog: site.yaml\n"+bare+", extras: [tree], packages: [link4]}\nsshd: {root_login: no, rollback_after: 10s}")
	apply := []string{"apply", profile, "--yes", "--no-validate"}
	afresh := func() {
		c.Renew(t)
		for _, host := range c.Hosts() {
			c.Outside(t, host, "for d in "+small+"; do mkdir -p $d; mount -t tmpfs -o size=150m,mode=755 none $d; done")
		}
	}
	state := func() (all string) {
		for _, host := range c.Hosts() {
			all += "== " + host + "\n" + c.Console(t, host, fingerprint).Text() + "\n"
		}
		return all
	}
	Run(t, apply...).Exits(0) // which fills the lock, and the workstation's cache
	afresh()
	began := time.Now()
	Run(t, apply...).Exits(0)
	whole, undisturbed, counts := time.Since(began), state(), map[string]int{}

	for round, struck := 1, 0; struck < *chaosFaults; round++ {
		afresh()
		// Up to four applies in a row are struck, each while it repairs what the last left.
		var story []string
		for left := whole; len(story) < 4; {
			run, ended, began := Start(t, apply...), make(chan Result, 1), time.Now()
			go func() { ended <- run.End() }()
			after := time.Duration(c.random.Int64N(int64(left)))
			select {
			case result := <-ended:
				require.Zero(t, result.Code, "after %v\n%s", story, result.Stdout)
				if story == nil {
					whole = time.Since(began)
				}
			case <-time.After(after):
				fault, mend := c.strike(run)
				story, struck, left = append(story, fmt.Sprintf("%s at %.1f s", fault, after.Seconds())), struck+1, max(left-after, whole/5)
				counts[fault]++
				select {
				case <-ended:
				case <-time.After(3 * time.Minute):
					_ = run.Process.Signal(os.Kill)
					require.FailNow(t, "the run hangs", "after %v\n%s", story, (<-ended).Stdout)
				}
				mend()
				for _, host := range c.Hosts() {
					require.Zero(t, c.SSH(t, host, "sudo true").Code, "locked out of %s after %v", host, story)
				}
				continue
			}
			break
		}
		t.Logf("%s round %d: %s", time.Now().Format(time.TimeOnly), round, strings.Join(story, ", "))
		result := Run(t, apply...)
		if assert.Zero(t, result.Code, "%s%s", result.Stdout, result.Stderr) {
			assert.Equal(t, undisturbed, state())
			assert.Zero(t, Run(t, "check", profile, "--deep").Code)
		}
	}
	t.Log("faults:", counts)
}
