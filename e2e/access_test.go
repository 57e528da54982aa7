package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// operator answers questions in turn, and remembers them.
type operator struct {
	answers, asked []string
}

func (o *operator) ask(_ context.Context, question string) (string, error) {
	if o.asked = append(o.asked, question); len(o.asked) > len(o.answers) {
		return "", io.EOF
	}
	return o.answers[len(o.asked)-1], nil
}

func dial(t *testing.T, options remote.Options, hosts ...string) []*remote.Conn {
	t.Helper()
	pool := remote.NewPool(options)
	t.Cleanup(pool.Close)
	conns := make([]*remote.Conn, len(hosts))
	var all sync.WaitGroup
	for i, host := range hosts {
		all.Go(func() {
			var err error
			if conns[i], err = pool.Dial(t.Context(), host); assert.NoError(t, err) {
				t.Cleanup(conns[i].Close)
				out, err := conns[i].Output(t.Context(), "echo $(id -un)@$(hostname); cat")
				assert.NoError(t, err)
				assert.Equal(t, "root@"+host+"\n", out)
			}
		})
	}
	all.Wait()
	require.False(t, t.Failed())
	return conns
}

func TestAccess(t *testing.T) {
	t.Parallel()
	l := NewLab(t, 2)
	plain := remote.Options{Config: l.Path("ssh_config")}
	withKey := func(key string) string {
		return Write(t, l.Path("other_config"), strings.Replace(Read(t, plain.Config), l.Path("lab-keys/id_ed25519"), key, 1))
	}

	t.Run("a chain of jump hosts, each logged in to once", func(t *testing.T) {
		before := headLogins(t, l)
		conns := dial(t, remote.Options{Config: plain.Config, Jump: []string{"bastion", "admin@head:22"}}, "node01", "node02")
		assert.Equal(t, before+1, headLogins(t, l))
		from, err := conns[0].Output(t.Context(), `echo "${1%% *}"`)
		require.NoError(t, err)
		assert.Equal(t, l.Console(t, "head", "hostname -I").Text(), strings.TrimSpace(from))
	})
	t.Run("a passphrase is asked for once", func(t *testing.T) {
		key := l.Path("locked")
		Exec(t, "cp", l.Path("lab-keys/id_ed25519"), key).Exits(0)
		Exec(t, "ssh-keygen", "-p", "-N", "open sesame", "-f", key).Exits(0)
		o := &operator{answers: []string{"wrong", "open sesame"}}
		dial(t, remote.Options{Config: withKey(key), Ask: o.ask}, "node01", "node02")
		assert.Equal(t, []string{"Passphrase for " + key, "That was refused. Passphrase for " + key}, o.asked)
		_, err := remote.NewPool(remote.Options{Config: withKey(key)}).Dial(t.Context(), "node01")
		assert.ErrorContains(t, err, "load it with ssh-add")
	})
	t.Run("an agent", func(t *testing.T) {
		agent, _ := strings.CutPrefix(strings.TrimSpace(startAgent(t, l.Path("lab-keys/id_ed25519"))), "IdentityAgent ")
		profile := Write(t, l.Path("agent.yaml"), "version: 1\nssh: {config: ./other_config}\nnodes: {compute: node01}\n"+bare+"}")
		withKey(Write(t, l.Path("public.pub"), Read(t, l.Path("lab-keys/id_ed25519.pub"))))
		Exec(t, "env", "SSH_AUTH_SOCK="+agent, Program, "check", profile).Exits(3)
	})
	t.Run("one password serves login and sudo on every node", func(t *testing.T) {
		for _, host := range []string{"node01", "node02"} {
			l.Console(t, host, `useradd -m ops; echo "ops:it's \$ecret" | chpasswd; echo 'ops ALL=(ALL) ALL' >/etc/sudoers.d/ops`).Exits(0)
		}
		o := &operator{answers: []string{"it's $ecret"}}
		dial(t, remote.Options{Config: plain.Config, User: "ops", Ask: o.ask}, "node01", "node02")
		assert.Len(t, o.asked, 1)
	})
	t.Run("a job outlives its connection and can be followed again", func(t *testing.T) {
		conn := dial(t, plain, "node01")[0]
		const script = "echo begun; until [ -e /run/go ]; do sleep 0.1; done; echo ended"
		require.ErrorIs(t, conn.RunJob(t.Context(), "test", script, func(string) { conn.Close() }), remote.ErrLost)
		conn = dial(t, plain, "node01")[0]
		holder, err := conn.Output(t.Context(), remote.JobFunctions+"job_holder test")
		require.NoError(t, err)
		assert.Contains(t, holder, " since ")
		var log []string
		require.NoError(t, conn.AwaitJob(t.Context(), "test", func(line string) {
			log = append(log, line)
			l.Console(t, "node01", "touch /run/go").Exits(0)
		}))
		assert.Equal(t, []string{"begun", "ended"}, log[1:])
	})
	t.Run("a job's flood of output stays on its node, but for its marks and its end", func(t *testing.T) {
		crowded := plain
		crowded.Nodes = 1000
		var log []string
		require.NoError(t, dial(t, crowded, "node01")[0].RunJob(t.Context(), "flood", "seq 200000; echo ::mark; seq 200001 400000", func(line string) { log = append(log, line) }))
		assert.Less(t, len(log), 100_000)
		assert.Contains(t, log, "::mark")
		assert.Regexp(t, `^1 2 3 .* \(\d+ lines are only in the node's own log\) .*399999 400000$`, strings.Join(log, " "))
		assert.Equal(t, "400002", l.Console(t, "node01", "wc -l <"+remote.JobLog("flood")).Text())
	})
	t.Run("a tethered command ends with its session", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		err := dial(t, plain, "node01")[0].Run(ctx, remote.Command{Script: "echo begun; sleep 654", Tethered: true, Line: func(string) { cancel() }})
		require.ErrorIs(t, err, context.Canceled)
		l.Await(t, "node01", "! pgrep -x sleep")
	})
	t.Run("the proxy needs its token and serves only the plan's hosts", func(t *testing.T) {
		serve := func() *httptest.Server {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "served") }))
			t.Cleanup(server.Close)
			return server
		}
		planned, other := serve(), serve()
		conn := dial(t, plain, "head")[0]
		proxy, stop, err := conn.Proxy([]string{planned.URL})
		require.NoError(t, err)
		defer stop()
		fetch := func(proxy, target string) Result {
			return l.Console(t, "head", "rm -f /tmp/got; "+shell.Line("/usr/lib/apt/apt-helper -o", "Acquire::http::Proxy="+proxy, "download-file", target+"/file", "/tmp/got")+"cat /tmp/got")
		}
		bare, _ := url.Parse(proxy)
		bare.User = nil
		assert.Contains(t, fetch(proxy, planned.URL).Text(), "served")
		assert.Contains(t, fetch(proxy, other.URL).Exits(100).Stderr, "403")
		assert.Contains(t, fetch(bare.String(), planned.URL).Exits(100).Stderr, "407")
	})
	configurations(t, l)
	t.Run("--yes accepts no host key", func(t *testing.T) {
		require.NoError(t, os.Truncate(l.Path("lab-keys/known_hosts"), 0))
		assert.Contains(t, Run(t, "apply", l.Profile(), "--yes").Exits(1).Stdout, "its host key is not in known_hosts")
		assert.Empty(t, Read(t, l.Path("lab-keys/known_hosts")))
	})
}
