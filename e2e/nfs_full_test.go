//go:build full

package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// Only a kernel of the lab's own can serve or mount NFS.
func TestVMsShareRootSquashedHomesAndOptOverNFS(t *testing.T) {
	l := NewLab(t, 2, "--vm", "--os", "debian@12")
	root := func(host, script string) Result { return l.SSH(t, host, shell.Line("sudo sh -ec", script)) }
	applyJSON(t, 0, l.WriteProfile(t, "server", bare+", packages: [nfs-kernel-server]}\nmanage: {sshd: false}\nrun_as: admin"), "--nodes", "head")
	const addUser = "mkdir /homes; useradd --uid 2000 --home /homes/maria --shell /bin/bash -p '*' maria\n"
	// Without the ledger, the server is the site's.
	root("head", addUser+`rm -r /var/lib/hpcsetup; install -d -m 700 -o maria -g maria /homes/maria
printf '%s *(rw,root_squash,no_subtree_check)\n' /homes /opt >/etc/exports; systemctl restart nfs-server`).Exits(0)
	server := strings.Fields(root("head", "hostname -I").Text())[0]
	for node, options := range map[string]string{"node01": "vers=3,nolock", "node02": "vers=4.2"} {
		root(node, addUser+"for share in /homes /opt; do mount -t nfs -o "+options+",addr="+server+" "+server+":$share $share; done").Exits(0)
		assert.Contains(t, root(node, "ls /homes/maria").Exits(2).Stderr, "Permission denied")
		assert.Contains(t, root(node, "touch /opt/mine").Exits(1).Stderr, "Permission denied")
	}

	Write(t, l.Path("site.yaml"), "entries:\n- {name: tree, from: conda-forge, conda: [tree], paths: {PATH: '{prefix}/bin'}, verify: [verify_runs tree --version]}")
	profile := l.WriteProfile(t, "nfs", "catalog: site.yaml\n"+bare+", extras: [tree]}\npaths: {modules: /opt/hpcsetup/modules}\nusers: [maria]")
	assert.Contains(t, applies(t, profile), "shared, so the head writes it")
	assert.Equal(t, "authorized_keys\nconfig\nid_hpcsetup", root("head", "ls -A /homes/maria/.ssh").Text())
	assert.Equal(t, "1", root("head", "grep -c ssh-ed25519 /homes/maria/.ssh/authorized_keys").Text())
	assert.Contains(t, l.As(t, "maria", "node01", "ssh node02 /opt/hpcsetup/tree/current/bin/tree .ssh").Text(), "id_hpcsetup")

	Run(t, "remove", profile, "--yes", "--nodes", "node02").Exits(0)
	l.As(t, "maria", "node01", "ssh head true").Exits(0)
	Run(t, "remove", profile, "--yes").Exits(0)
	assert.Empty(t, root("head", "find /homes/maria /opt -mindepth 1").Text())
}
