package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

// A cluster's life, in order: installed by the wizard, replayed on new machines, used, damaged and repaired.
func TestLifeOfACluster(t *testing.T) {
	l := NewLab(t, 3)
	profile := l.Path("alpha.yaml")
	for _, chapter := range []struct {
		name string
		run  func(*testing.T, *Lab, string)
	}{
		{"the wizard installs and saves", wizardInstalls},
		{"the saved profile replays on a fresh lab", replays},
		{"a second apply changes nothing", changesNothing},
		{"users run MPI", usersRunMPI},
		{"the verdict names the bad node", namesBadNode},
		{"drift is named and repaired", repairsDrift},
		{"the site's scripts run once", runsScripts},
		{"a bad node stops alone", stopsAlone},
	} {
		require.True(t, t.Run(chapter.name, func(t *testing.T) { chapter.run(t, l, profile) }))
	}
}

func addUser(t *testing.T, l *Lab) {
	for _, host := range []string{"head", "node01", "node02", "node03"} {
		l.Console(t, host, "useradd -m -s /bin/bash -p '*' maria").Exits(0)
	}
}

func wizardInstalls(t *testing.T, l *Lab, profile string) {
	addUser(t, l)
	require.NoError(t, os.Truncate(l.Path("lab-keys/known_hosts"), 0))
	term := Open(t)
	term.Expect("Start from", "Preset: singa-cuda10").Type(Enter).Expect("Compute nodes").Type("node[01-03", Enter).Expect("the '[' is never closed")
	term.Type("]", Enter, "head", Enter, Enter, Enter, l.Path("ssh_config"), Enter)
	term.Expect("1 host not seen before", "bastion").Type("y")
	term.Expect("4 hosts not seen before", "node03").Type("y")
	term.Expect("Which operating system?", "on 4 of 4 nodes").Type(Enter)
	term.Expect("Which CUDA?", "› None", "conda-forge  real").Type(Down, Enter)
	term.Expect("Which RDMA stack").Type("/inbox", Enter)
	term.Expect("Which MPI?", "› MVAPICH 4.1").Type(Enter)
	term.Expect("Anything else?", "cuDNN", "NCCL", "Hold the kernel").Type(Esc)
	term.Expect("Which MPI?").Type(Esc)
	term.Expect("Which RDMA stack", "› Inbox").Type(Esc)
	term.Expect("Which CUDA?", "› CUDA").Type("/none", Enter)
	term.Expect("Which RDMA stack").Type(Enter)
	term.Expect("Which MPI?").Type(Enter)
	term.Expect("sshd settings").Type("key", Enter, Enter, Enter, Enter, "ClientAliveInterval 61", Enter, "maria").Expect("maria").Type(Esc)
	term.Expect("Which MPI?").Type(Enter)
	term.Expect("> key", "> ClientAliveInterval 61", "> maria").Type(Enter, Enter, Enter, Enter, Enter, Enter)
	term.Expect("Debian 13 · Inbox RDMA · MVAPICH 4.1", "On head,node[01-03]")
	l.Console(t, "node01", "! grep -q hpcsetup /etc/hosts /etc/passwd").Exits(0)
	term.Expect("Save the profile as").Type(CtrlU, profile, Enter)
	term.Expect("MB moved", "left").Type(Down, Enter).Expect("Log of node01", "done: names").Type(Esc)
	term.Expect("3 of 3 nodes accepted", "over TCP", "MB/s at 4 MiB", "Replay: ")
	assert.Regexp(t, `median (10\.[5-9]|11\.\d|12\.[0-5]) MB/s`, term.Screen())
	term.Type("q").Exits(0)
	assert.Contains(t, term.Screen(), "3 of 3 nodes accepted", "the verdict stays on the ordinary screen")
	l.SSH(t, "node02", "true").Exits(0) // OpenSSH reads the host keys that were trusted
}

func replays(t *testing.T, l *Lab, profile string) {
	l.Renew(t)
	addUser(t, l)
	Run(t, "apply", profile).Exits(2)
	assert.Contains(t, Run(t, "plan", profile).Text(), "install MVAPICH 4.1 from conda-forge")
	l.Console(t, "node01", "! grep -q hpcsetup /etc/hosts /etc/passwd").Exits(0)

	result := Run(t, "apply", profile, "--yes", "--json").Exits(0)
	atLinkRate(t, l, result.Summary())
	assert.Len(t, changed(result.Summary()), 4)
	for _, transfer := range result.Events[event.Transfer]() {
		assert.True(t, transfer.From != "workstation" || transfer.Node == "head", "only the head is served by the workstation: %+v", transfer)
	}
	assert.NotContains(t, result.Stdout+Read(t, l.Path("alpha.lock")), "PRIVATE KEY")
	l.Console(t, "node03", "sshd -T | grep -x 'clientaliveinterval 61'; command -v ibv_devices; ! grep -r 'PRIVATE KEY' /var/log/hpcsetup").Exits(0)
}

func changesNothing(t *testing.T, l *Lab, profile string) {
	l.Console(t, "node01", "touch /run/stamp").Exits(0)
	assert.Contains(t, Run(t, "apply", profile, "--yes", "--no-validate").Text(), "Nothing changed")
	assert.Contains(t, Run(t, "plan", profile).Text(), "Nothing to change.")
	assert.Contains(t, Run(t, "check", profile, "--deep").Text(), "4 of 4 nodes as the profile says")
	assert.Empty(t, l.Console(t, "node01", "find /etc /opt /usr /home /var/lib/hpcsetup /var/lib/dpkg -newer /run/stamp").Text())
}

func usersRunMPI(t *testing.T, l *Lab, _ string) {
	mpiRunsEverywhere(t, l, "hpcsetup", "mvapich", hydra)
	mpiRunsEverywhere(t, l, "maria", "mvapich/4.1", hydra)
	for _, login := range []string{"root@node02", "admin@node02", "hpcsetup@node02"} {
		assert.Contains(t, l.As(t, "maria", "node01", "ssh -o BatchMode=yes "+login+" true").Exits(255).Stderr, "Permission denied")
	}
}

func namesBadNode(t *testing.T, l *Lab, profile string) {
	l.SlowSending(t, "node02", "70mbit")
	out := Run(t, "validate", profile).Exits(1).Stdout
	assert.Contains(t, out, "node02  slow when sending")
	assert.Contains(t, out, "Good:     node[01,03]\nBad:      node02\n")
}

func repairsDrift(t *testing.T, l *Lab, profile string) {
	l.Console(t, "node01", "echo '* soft memlock 64' >>/etc/security/limits.d/90-hpcsetup.conf").Exits(0)
	l.Console(t, "node02", "dpkg --remove ibverbs-utils").Exits(0)
	l.Console(t, "node03", "rm /opt/hpcsetup/mvapich/4.1/bin/hydra_pmi_proxy; echo '10.9.9.9 storage' >>/etc/hosts; sed -i /node01/d /etc/hosts").Exits(0)
	out := Run(t, "check", profile).Exits(3).Stdout
	assert.Contains(t, out, "node01  drift: memlock: /etc/security/limits.d/90-hpcsetup.conf differs")
	assert.Contains(t, out, "node02  drift: ofed: not installed: ibverbs-utils")
	assert.Contains(t, out, "node03  drift: mpi: /opt/hpcsetup/mvapich/4.1/bin/hydra_pmi_proxy is missing")
	assert.Contains(t, out, "node03  drift: names: the hpcsetup block in /etc/hosts differs")
	Run(t, "check", profile, "--nodes", "head").Exits(0)

	repair := Run(t, "apply", profile, "--yes", "--no-validate", "--json").Exits(0)
	assert.Equal(t, map[string]int{"node01": 1, "node02": 2, "node03": 2}, changed(repair.Summary()))
	Run(t, "check", profile).Exits(0)
	l.Console(t, "node03", "grep storage /etc/hosts").Exits(0)

	l.Console(t, "node02", "printf X | dd of=/opt/hpcsetup/mvapich/4.1/include/mpi.h conv=notrunc").Exits(0)
	assert.Contains(t, Run(t, "check", profile, "--deep").Exits(3).Stdout, "include/mpi.h has changed")
}

func runsScripts(t *testing.T, l *Lab, profile string) {
	Write(t, l.Path("pre.sh"), "\ufeffecho pre >>/etc/order\r\n")
	Write(t, l.Path("post.sh"), "#!/bin/bash\n[[ -x /usr/bin/bc ]] && echo post >>/etc/order\n")
	Write(t, profile, strings.Replace(Read(t, profile), "stack:\n", "stack:\n  pre: [pre.sh]\n  packages: [bc]\n  post: [{run: post.sh, check: grep post /etc/order}]\n", 1))
	for range 2 {
		Run(t, "apply", profile, "--yes", "--no-validate", "--nodes", "node01").Exits(0)
	}
	assert.Equal(t, "pre\npost", l.Console(t, "node01", "cat /etc/order; : >/etc/order").Text())
	assert.Contains(t, Run(t, "check", profile, "--nodes", "node01").Exits(3).Stdout, "post script 1: its check fails")
	Run(t, "apply", profile, "--yes", "--no-validate").Exits(0)
}

func stopsAlone(t *testing.T, l *Lab, profile string) {
	AsRoot(t, "podman", "stop", "--time", "0", l.Container("node01")).Exits(0)
	l.Console(t, "node02", ": >/home/admin/.ssh/authorized_keys").Exits(0)
	l.Console(t, "node03", "rm /etc/ssh/ssh_host_*; ssh-keygen -A; systemctl restart ssh").Exits(0)
	l.Console(t, "head", "rm /etc/hpcsetup/hostfile").Exits(0)
	nodes := Run(t, "apply", profile, "--yes", "--no-validate", "--json").Exits(1).Summary().Nodes
	assert.Contains(t, nodes["node01"].Reason, "cannot connect through bastion")
	assert.Contains(t, nodes["node02"].Reason, "login as admin was refused")
	assert.Contains(t, nodes["node03"].Reason, "its host key has changed")
	assert.Equal(t, event.Result{Status: event.OK, Changed: 1}, nodes["head"])
	assert.Equal(t, "node01\nnode02\nnode03", l.Console(t, "head", "cat /etc/hpcsetup/hostfile").Text(), "a node that is down keeps its entry")

	AsRoot(t, "podman", "stop", "--time", "0", l.Container("bastion")).Exits(0)
	out := Run(t, "apply", profile, "--yes").Exits(1).Stdout
	assert.Contains(t, out, "head,node[01-03]  unreachable: jump host bastion: cannot connect")
	assert.Equal(t, 1, strings.Count(out, "jump host"))
}
