package harness

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/remote/lab"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// Lab is a practice cluster that lasts as long as its test.
type Lab struct {
	Dir   string
	Nodes int
	flags []string
}

// NewLab starts a lab. The flags are those of `lab up`.
func NewLab(t testing.TB, nodes int, flags ...string) *Lab {
	t.Helper()
	l := &Lab{Dir: filepath.Join(t.TempDir(), "t"+strings.ToLower(rand.Text()[:6])), Nodes: nodes, flags: flags}
	t.Cleanup(func() { l.Down(t) })
	l.Renew(t)
	return l
}

// Down removes the lab.
func (l *Lab) Down(t testing.TB) {
	t.Helper()
	Run(t, "lab", "down", "--dir", l.Dir).Exits(0)
}

// Renew replaces every host with a bare one, which has new keys.
func (l *Lab) Renew(t testing.TB) {
	t.Helper()
	l.Down(t)
	Run(t, append([]string{"lab", "up", "--dir", l.Dir, "--nodes", strconv.Itoa(l.Nodes)}, l.flags...)...).Exits(0)
}

// Hosts are all but the bastion, the head first.
func (l *Lab) Hosts() []string { return append([]string{lab.Head}, lab.Compute(l.Nodes)...) }

// Path is that of a file in the lab's directory.
func (l *Lab) Path(name string) string { return filepath.Join(l.Dir, name) }

// Profile is the path of the profile that `lab up` wrote.
func (l *Lab) Profile() string { return l.Path("profile.yaml") }

// WriteProfile saves a profile for all the lab's nodes, given its remaining keys.
func (l *Lab) WriteProfile(t testing.TB, name, rest string) string {
	t.Helper()
	return Write(t, l.Path(name+".yaml"), fmt.Sprintf("version: 1\nssh: {config: ./ssh_config}\nnodes:\n  head: head\n  compute: node[01-%02d]\n%s\n", l.Nodes, rest))
}

// Container names a host's container.
func (l *Lab) Container(host string) string { return "hpcsetup-" + filepath.Base(l.Dir) + "-" + host }

// Console runs a script as root on a host, without going through its sshd.
func (l *Lab) Console(t testing.TB, host, script string) Result {
	t.Helper()
	return AsRoot(t, "podman", "exec", l.Container(host), "sh", "-ec", script)
}

// Replace puts a bare machine with a new host key in a host's place.
func (l *Lab) Replace(t testing.TB, host string) {
	t.Helper()
	var command []string
	require.NoError(t, json.Unmarshal([]byte(AsRoot(t, "podman", "inspect", "--format", "{{json .Config.CreateCommand}}", l.Container(host)).Text()), &command))
	AsRoot(t, "podman", "rm", "--force", "--time", "0", l.Container(host)).Exits(0)
	Exec(t, "sh", "-c", `rm "$0" && ssh-keygen -q -t ed25519 -N '' -f "$0"`, l.Path("lab-keys/"+host+"/host_key")).Exits(0)
	AsRoot(t, command[0], command[1:]...).Exits(0)
	l.Await(t, host, "systemctl is-active ssh")
}

// Image takes the lab down, and returns an image of one of its hosts for other labs to start from.
func (l *Lab) Image(t testing.TB, host string) string {
	t.Helper()
	image := "localhost/" + l.Container("image")
	AsRoot(t, "podman", "commit", "--quiet", l.Container(host), image).Exits(0)
	t.Cleanup(func() {
		AsRoot(t, "sh", "-c", "podman rmi --force $(podman images --quiet --filter label=hpcsetup.image="+image+") "+image)
	})
	l.Down(t)
	return image
}

// Outside runs a script among a host's files with this machine's powers, which it takes to mount.
func (l *Lab) Outside(t testing.TB, host, script string) {
	t.Helper()
	pid := AsRoot(t, "podman", "inspect", "--format", "{{.State.Pid}}", l.Container(host)).Text()
	AsRoot(t, "nsenter", "--target", pid, "--mount", "--pid", "sh", "-ec", script).Exits(0)
}

// SetSSHD gives a host a drop-in of the site's, until the test ends.
func (l *Lab) SetSSHD(t testing.TB, host, settings string) {
	t.Helper()
	const file, restart = "/etc/ssh/sshd_config.d/50-site.conf", "\nsystemctl reset-failed; systemctl restart ssh"
	l.Console(t, host, shell.Line("printf '%s\\n' >"+file, settings)+restart).Exits(0)
	t.Cleanup(func() { l.Console(t, host, "rm -f "+file+restart) })
}

// Online runs a script as root on a host that has fresh package indexes, and for that long a route to its mirror.
func (l *Lab) Online(t testing.TB, host, script string) {
	t.Helper()
	pool := remote.NewPool(remote.Options{Config: l.Path("ssh_config")})
	defer pool.Close()
	conn, err := pool.Dial(t.Context(), host)
	require.NoError(t, err)
	defer conn.Close()
	proxy, stop, err := conn.Proxy(strings.Fields(l.Console(t, host, `apt-get update --print-uris | cut -d"'" -f2`).Text()))
	require.NoError(t, err)
	defer stop()
	_, err = conn.Output(t.Context(), `echo 'Acquire::http::Pipeline-Depth "0"; Acquire::Languages "none";' >/run/apt.conf
export APT_CONFIG=/run/apt.conf DEBIAN_FRONTEND=noninteractive http_proxy=`+proxy+" https_proxy="+proxy+"\napt-get update\n"+script)
	require.NoError(t, err)
}

// Copy puts a file or folder of this machine on a host.
func (l *Lab) Copy(t testing.TB, from, host, to string) {
	t.Helper()
	AsRoot(t, "podman", "cp", from, l.Container(host)+":"+to).Exits(0)
}

// Take puts a file or folder of a host on this machine.
func (l *Lab) Take(t testing.TB, host, from, to string) {
	t.Helper()
	AsRoot(t, "podman", "cp", l.Container(host)+":"+from, to).Exits(0)
	AsRoot(t, "chown", "-R", strconv.Itoa(os.Getuid()), to).Exits(0)
}

// SSH runs a command as the operator, with OpenSSH.
func (l *Lab) SSH(t testing.TB, host, command string) Result {
	t.Helper()
	return Exec(t, "timeout", "300", "ssh", "-F", l.Path("ssh_config"), "-o", "BatchMode=yes", host, command)
}

// As runs a script in a user's login shell, where there is no terminal to prompt on.
func (l *Lab) As(t testing.TB, user, host, script string) Result {
	t.Helper()
	return l.SSH(t, host, shell.Line("sudo runuser -l", user, "-c", "set -e\n"+script))
}

// Await waits until a script succeeds on a host.
func (l *Lab) Await(t testing.TB, host, script string) {
	t.Helper()
	Until(t, func() bool { return l.Console(t, host, script).Code == 0 }, func() string { return host + ": " + script })
}

// Until waits for a condition, long enough for a busy machine.
func Until(t testing.TB, holds func() bool, describe func() string) {
	t.Helper()
	for began := time.Now(); !holds(); time.Sleep(min(time.Millisecond+time.Since(began)/20, 50*time.Millisecond)) {
		if time.Since(began) > 5*time.Minute {
			require.FailNow(t, "it never happened", describe())
		}
	}
}
