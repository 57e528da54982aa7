//go:build bench

package bench

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/remote/lab"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

const (
	packages  = "zstd environment-modules rdma-core ibverbs-providers ibverbs-utils rdmacm-utils infiniband-diags"
	compilers = "gcc g++ gfortran make"
	python    = "python3 python3-apt"
)

// ansible is the peer. It is given, off the clock, what hpcsetup does for itself:
// a package cache on the head with every node's index up to date, and MVAPICH already built.
type ansible struct {
	lab *Lab
	dir string
}

// newAnsible downloads the packages, and Mitogen.
func newAnsible(b *testing.B, l *Lab) *ansible {
	a := &ansible{lab: l, dir: b.TempDir()}
	a.fetchMitogen(b)
	require.NoError(b, os.Mkdir(a.path("cache"), 0o755))
	l.Online(b, "bastion", `mkdir -p /tmp/cache/partial; cd /tmp/cache
apt-get install -y --download-only --no-install-recommends -o Dir::Cache::archives=/tmp/cache `+strings.Join([]string{packages, compilers, python}, " ")+`
rm -r partial lock
for deb in *.deb; do
	name=$(echo "$deb" | tr %+ __); [ "$name" = "$deb" ] || mv "$deb" "$name"
	dpkg-deb -f "$name"; printf 'Filename: ./%s\nSize: %s\nSHA256: %s\n\n' "$name" "$(wc -c <"$name")" "$(sha256sum <"$name" | cut -c-64)"
done >Packages`)
	a.lab.Take(b, "bastion", "/tmp/cache/.", a.path("cache"))
	return a
}

func (a *ansible) fetchMitogen(b *testing.B) {
	a.lab.Online(b, "bastion", `cd /tmp; apt-get download ansible-mitogen python3-mitogen; for deb in *.deb; do dpkg-deb -x "$deb" mitogen; done`)
	a.lab.Take(b, "bastion", "/tmp/mitogen/usr/lib/python3/dist-packages", a.path("mitogen"))
}

// copyEndState takes its files from a lab that hpcsetup has installed.
func (a *ansible) copyEndState(b *testing.B) {
	a.lab.Console(b, "head", `mkdir /tmp/kit; cd /tmp/kit; mkdir files ssh cache
cp --parents /etc/hpcsetup/hostfile /etc/security/limits.d/90-hpcsetup.conf /usr/share/modules/modulefiles/mvapich/4.1 files
tar -c -C /opt/hpcsetup/mvapich/4.1 . | zstd -q --long=27 >cache/mvapich.tar.zst
ssh-keygen -q -t ed25519 -N '' -f ssh/id_ed25519; mv ssh/id_ed25519.pub ssh/authorized_keys; chmod -R a+rX .`).Exits(0)
	a.lab.Take(b, "head", "/tmp/kit/.", a.path(""))
}

func (a *ansible) path(name string) string { return filepath.Join(a.dir, name) }

// prepare readies a bare lab, with Python on every node.
func (a *ansible) prepare(b *testing.B) {
	a.lab.Copy(b, a.path("cache"), lab.Head, "/srv/cache")
	for _, host := range a.lab.Hosts() {
		source := "file:/srv/cache"
		if host != lab.Head {
			source = "http://" + a.lab.Address(b, lab.Head) + ":8000"
		}
		a.lab.Console(b, host, "cp /etc/apt/sources.list /root; echo 'deb [trusted=yes] "+source+` ./' >/etc/apt/sources.list
apt-get update; DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends `+python).Exits(0)
		if host == lab.Head {
			a.lab.Console(b, host, "systemd-run --unit cache python3 -m http.server -d /srv/cache 8000").Exits(0)
			a.lab.Await(b, host, "ss -ltn | grep :8000")
		}
	}
	a.takeInventory(b)
}

func (a *ansible) takeInventory(b *testing.B) {
	var inventory, hosts, known string
	for _, host := range a.lab.Hosts() {
		address := a.lab.Address(b, host)
		inventory, hosts = inventory+host+" address="+address+"\n", hosts+address+" "+host+"\n"
		known += host + " " + Read(b, a.lab.Path("lab-keys/"+host+"/host_key.pub"))
	}
	list := func(words string) string { return `["` + strings.Join(strings.Fields(words), `","`) + `"]` }
	Write(b, a.path("inventory"), inventory+"[all:vars]\npackages="+list(packages)+"\ncompilers="+list(compilers)+"\n")
	Write(b, a.path("hosts"), hosts)
	Write(b, a.path("known_hosts"), known)
	// Forks that race to open the bastion's connection would meet its MaxStartups.
	Exec(b, "ssh", "-F", sharedConfig(b, a.lab, "*"), "bastion", "true").Exits(0)
}

// withdraw leaves only Python. RDMA's packages need it too, so a side that lacked it would have twice the work.
func (a *ansible) withdraw(b *testing.B) {
	a.lab.Console(b, "head", "systemctl stop cache; rm -r /srv/cache").Exits(0)
	for _, host := range a.lab.Hosts() {
		a.lab.Console(b, host, "mv /root/sources.list /etc/apt; rm -rf /var/lib/apt/lists/* /var/cache/apt/*.bin").Exits(0)
	}
}

// floor does only what any tool must, on all nodes at once: install the packages, and unpack MVAPICH.
func (a *ansible) floor(b *testing.B) {
	var all sync.WaitGroup
	cache := "http://" + a.lab.Address(b, lab.Head) + ":8000"
	for _, host := range a.lab.Hosts() {
		names := packages + map[string]string{lab.Head: " " + compilers}[host]
		all.Go(func() {
			assert.Zero(b, a.lab.Console(b, host, "DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "+names+
				"; /usr/lib/apt/apt-helper download-file "+cache+"/mvapich.tar.zst /tmp/mvapich.tar.zst; tar -xf /tmp/mvapich.tar.zst -C /opt; sync -f /opt").Code)
		})
	}
	all.Wait()
}

func (a *ansible) run(b *testing.B, strategy string) string {
	return Exec(b, "env", "ANSIBLE_CONFIG=ansible/ansible.cfg", "ANSIBLE_STRATEGY="+strategy,
		"PYTHONPATH="+a.path("mitogen"), "ANSIBLE_STRATEGY_PLUGINS="+a.path("mitogen/ansible_mitogen/plugins/strategy"),
		"ANSIBLE_SSH_ARGS="+strings.TrimSpace(shell.Line("-F", sharedConfig(b, a.lab, "*"))), "LC_ALL=C.UTF-8",
		"ansible-playbook", "-i", a.path("inventory"), "ansible/site.yaml").Text()
}
