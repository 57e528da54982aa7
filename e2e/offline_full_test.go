//go:build full

package e2e

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/elazarl/goproxy"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/e2e/standin"
	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

// siteProxy listens on a loopback port of the head, and is the only thing that knows the name vendor.invalid.
func siteProxy(t *testing.T, l *Lab, site *standin.Site, login string) (address string, asked *sync.Map) {
	proxy, asked := goproxy.NewProxyHttpServer(), new(sync.Map)
	proxy.Logger = log.New(io.Discard, "", 0)
	proxy.Tr = &http.Transport{DisableCompression: true, DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		if address == "vendor.invalid:80" {
			address = strings.Trim(strings.TrimPrefix(site.URL, "http://"), "/")
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte(login)) {
			w.Header().Set("Proxy-Authenticate", "Basic")
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		asked.Store(r.UserAgent()+" "+r.URL.String(), true)
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	address = fmt.Sprint("127.0.0.1:", freePort(t))
	tunnel := exec.CommandContext(t.Context(), "ssh", "-F", l.Path("ssh_config"), "-N", "-R", address+":"+server.Listener.Addr().String(), "head")
	require.NoError(t, tunnel.Start())
	t.Cleanup(func() { _ = tunnel.Wait() })
	l.Await(t, "head", "ss -ltn | grep "+address)
	return address, asked
}

// watchProcesses returns every command line that it saw on this machine, which has the lab's too, until it is called.
func watchProcesses() func() string {
	var seen strings.Builder
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for known := map[string]bool{}; ; {
			files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
			for _, file := range files {
				if line, _ := os.ReadFile(file); !known[string(line)] {
					known[string(line)] = true
					seen.Write(line)
				}
			}
			select {
			case <-stop:
				return
			case <-time.After(5 * time.Millisecond):
			}
		}
	}()
	return func() string {
		close(stop)
		<-stopped
		return seen.String()
	}
}

func TestEveryFetchTakesTheSitesProxyAndNoSecretIsKept(t *testing.T) {
	const password, proxyPassword = "planted-login-7f3a", "planted-proxy-9c1e"
	l, site := NewLab(t, 2, "--link-rate", "0"), standin.New(t)
	const cuda = nvidia + "cuda/repos/debian13/x86_64/"
	site.Apt(site.Key, cuda, "", standin.Package{Name: "from-vendor", Version: "1"})
	site.Publish(site.Key, cuda+"8793F200.pub")
	Write(t, l.Path("site.yaml"), strings.Replace(site.Catalog(), "https://: "+site.URL, "https://"+nvidia+": http://vendor.invalid/"+nvidia, 1))
	address, asked := siteProxy(t, l, site, "me:"+proxyPassword)
	everywhere(t, l, "echo admin:"+password+" | chpasswd; echo 'admin ALL=(ALL) ALL' >/etc/sudoers.d/admin; rm /home/admin/.ssh/authorized_keys")
	profile := l.WriteProfile(t, "p", "catalog: site.yaml\nproxy: {url: 'http://me@"+address+"'}\nstack: {ofed: none, mpi: mvapich@4.1, repositories: [cuda], packages: [from-vendor]}")

	processes := watchProcesses()
	term := Open(t, "apply", profile, "--yes")
	term.Expect("Password for admin@").Type(password, Enter).Expect("Password for the proxy me@").Type(proxyPassword, Enter).Expect("2 of 2 nodes accepted").Exits(0)
	kept := map[string]string{"the process list": processes(), "the screen": term.Screen()}
	require.Contains(t, kept["the process list"], "apt-helper", "the watch sees the nodes' processes")
	var requests string
	for request := range asked.Range {
		requests += request.(string) + "\n"
	}
	assert.Regexp(t, `Go-http.* http://vendor.invalid/.*8793F200.pub`, requests)
	assert.Regexp(t, `APT.* http://vendor.invalid/.*InRelease`, requests)
	assert.Regexp(t, `APT.* http://vendor.invalid/.*from-vendor`, requests)
	assert.Regexp(t, `(?m)^ //\S+:443$`, requests, "micromamba does not name itself")

	for _, format := range []string{"text", "json", "html", "csv"} {
		kept["the report as "+format] = Run(t, "report", "--format", format).Text()
	}
	search := "grep -rlF -e " + password + " -e " + proxyPassword + " -e " + base64.StdEncoding.EncodeToString([]byte("me:"+proxyPassword))
	for place, text := range kept {
		assert.NotContains(t, text, password, place)
		assert.NotContains(t, text, proxyPassword, place)
	}
	cache, _ := os.UserCacheDir()
	assert.Empty(t, Exec(t, "sh", "-c", search+` "$0" "$XDG_STATE_HOME" "$1"/hpcsetup/conda`, l.Dir, cache).Stdout)
	for _, host := range l.Hosts() {
		assert.Equal(t, "/tmp/planted", l.Console(t, host, "echo "+password+" >/tmp/planted; journalctl >/tmp/journal; "+search+" -D skip /etc /var /run /tmp /home /root || true").Text(), host)
	}

	Write(t, profile, strings.Replace(Read(t, profile), "me@", "me:"+proxyPassword+"@", 1))
	refusal := Run(t, "plan", profile).Exits(2).Stderr
	assert.Contains(t, refusal, "a profile holds no password")
	assert.NotContains(t, refusal, proxyPassword)
}

// without copies a bundle, less one file.
func without(t *testing.T, bundle, digest string) string {
	from, err := zip.OpenReader(bundle)
	require.NoError(t, err)
	defer from.Close()
	file, err := os.Create(bundle + ".less")
	require.NoError(t, err)
	defer file.Close()
	to := zip.NewWriter(file)
	for _, entry := range from.File {
		if entry.Name != "files/"+digest {
			require.NoError(t, to.Copy(entry))
		}
	}
	require.NoError(t, to.SetComment(from.Comment))
	require.NoError(t, to.Close())
	return file.Name()
}

// cutOff leaves hpcsetup no cache, no micromamba, and for a route out a proxy that fails the test.
func cutOff(t *testing.T) {
	trap := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("it reached for %s", r.URL)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(trap.Close)
	for name, value := range map[string]string{"HTTP_PROXY": trap.URL, "HTTPS_PROXY": trap.URL, "NO_PROXY": "", "no_proxy": "", "XDG_CACHE_HOME": t.TempDir(), "PATH": "/usr/sbin:/usr/bin:/sbin:/bin"} {
		t.Setenv(name, value)
	}
}

func TestABundleInstallsWithNoRouteOut(t *testing.T) {
	l, bundle := NewLab(t, 1, "--link-rate", "0"), filepath.Join(t.TempDir(), "lab.bundle")
	l.Online(t, "node01", "apt-get install -y --no-install-recommends environment-modules") // which the real cluster lacks
	made := Run(t, "bundle", l.Profile(), "-o", bundle, "--json").Exits(0).Events[event.Bundle]()[0]
	assert.Equal(t, fmt.Sprintf("%x", sha256.Sum256([]byte(Read(t, bundle)))), made.SHA256)
	everywhere(t, l, "! grep -q hpcsetup /etc/hosts /etc/passwd")

	l.Nodes = 2
	l.Renew(t)
	everywhere(t, l, "echo 'deb http://mirror.invalid/debian trixie main' >/etc/apt/sources.list")
	cutOff(t)
	var manifest struct {
		Files map[string][]profiles.Download
	}
	archive, err := zip.OpenReader(bundle)
	require.NoError(t, err)
	defer archive.Close()
	text, err := archive.Open("manifest.json")
	require.NoError(t, err)
	require.NoError(t, json.NewDecoder(text).Decode(&manifest))
	for request, files := range manifest.Files {
		if strings.HasPrefix(request, "mvapich") {
			lost := files[len(files)-1]
			assert.Contains(t, Run(t, "plan", l.Profile(), "--bundle", without(t, bundle, lost.SHA256)).Exits(1).Stdout, "the bundle lacks or has damaged "+lost.Name)
		}
	}
	more := Write(t, l.Path("more.yaml"), strings.Replace(Read(t, l.Profile()), "stack:\n", "stack:\n  packages: [bc]\n", 1))
	assert.Contains(t, Run(t, "apply", more, "--yes", "--bundle", bundle).Exits(1).Stdout, "the bundle lacks or has damaged bc")
	assert.Contains(t, Run(t, "plan", l.Profile(), "--bundle", Write(t, bundle+".cut", Read(t, bundle)[:1<<20])).Exits(2).Stderr, "it is not a whole bundle")
	everywhere(t, l, "! grep -q hpcsetup /etc/hosts /etc/passwd")

	assert.Contains(t, Run(t, "apply", l.Profile(), "--yes", "--bundle", bundle).Text(), "2 of 2 nodes accepted")
	Run(t, "check", l.Profile()).Exits(0)
}
