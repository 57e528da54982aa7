//go:build full

package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

const slurmPackages = "munge, slurmctld, slurmd, slurm-client"

// startSlurm runs the real Slurm, which a profile must have installed, with its controller on the head.
func startSlurm(t *testing.T, l *Lab, nodes ...string) {
	t.Helper()
	config := strings.Join([]string{
		"ClusterName=lab", "SlurmctldHost=head", "SlurmUser=root", "StateSaveLocation=/var/lib/slurm/slurmctld", "SlurmdSpoolDir=/var/lib/slurm/slurmd",
		"ProctrackType=proctrack/linuxproc", "TaskPlugin=task/none", "ReturnToService=2", "SlurmdParameters=config_overrides", "SlurmdLogFile=/var/log/slurm/slurmd.log", "MessageTimeout=60",
		"NodeName=" + strings.Join(nodes, ",") + " CPUs=1", "PartitionName=all Nodes=ALL Default=YES", "",
	}, "\n")
	root := func(host, script string) { l.SSH(t, host, shell.Line("sudo sh -ec", script)).Exits(0) }
	setUp := shell.Line("printf %s >/etc/slurm/slurm.conf", config) + `printf %064d 0 >/etc/munge/munge.key; systemctl restart munge
`
	root("head", setUp+`mkdir -p /etc/systemd/system/slurmctld.service.d; printf '[Service]\nUser=root\nGroup=root\n' >/etc/systemd/system/slurmctld.service.d/root.conf
systemctl daemon-reload; systemctl restart slurmctld`)
	for _, node := range nodes {
		root(node, setUp+"systemctl restart slurmd")
	}
	Until(t, func() bool { return l.SSH(t, "head", "sinfo -ho %T").Stdout == "idle\n" }, func() string {
		return l.SSH(t, "head", "sinfo; sudo tail /var/log/slurm/*; sudo journalctl -n 20").Stdout
	})
}

func TestBesideSlurm(t *testing.T) {
	l, profile := installed(t, 4, "nftables, "+slurmPackages)
	t.Run("apply opens a firewall", func(t *testing.T) { opensFirewall(t, l, profile) })
	t.Run("Slurm gives its idle nodes", func(t *testing.T) { ridesOnSlurm(t, l, profile) })
	t.Run("remove spares a busy node, and closes its firewall", func(t *testing.T) { closesFirewall(t, l, profile) })
}

func ridesOnSlurm(t *testing.T, l *Lab, profile string) {
	assert.Contains(t, Run(t, "apply", profile, "--yes", "--switch").Exits(1).Stderr, "for --switch set manage: {slurm: false}")
	startSlurm(t, l, "node01", "node02", "node03", "node04")
	assert.Equal(t, "slurm", Run(t, "apply", profile, "--yes", "--switch", "--json").Exits(0).Summary().Verdict.Launcher)
	job := l.SSH(t, "head", "sudo scontrol update nodename=node04 state=drain reason=repair; sbatch --parsable -w node02 -o /dev/null --wrap 'sleep 900'").Text()
	l.Await(t, "node02", "pgrep -x sleep")
	assert.Contains(t, Run(t, "validate", profile, "--launcher", "slurm", "--partition", "gpu").Exits(1).Stderr, `no partition "gpu" in Slurm; it has all`)
	assert.Contains(t, reasons(Run(t, "validate", profile, "--json", "--nodes", "node[01-02]").Exits(1).Summary())["node02"], "skipped: it is running a Slurm job")

	summary := Run(t, "validate", profile, "--json", "--launcher", "slurm").Exits(1).Summary()
	require.Equal(t, map[string]string{"node02": "skipped: Slurm says that it is allocated; validate again when it is idle"}, reasons(summary))
	for _, node := range []string{"node01", "node03", "node04"} {
		assert.InDelta(t, 11.5, summary.Nodes[node].SendMBps, 1)
	}
	assert.Regexp(t, `launch task StepId=\S+ .*from UID:60600`, l.Console(t, "node03", "cat /var/log/slurm/slurmd.log").Text(), "its ranks were Slurm's")
	l.Await(t, "head", `[ "$(squeue -ho '%i %T')" = '`+job+` RUNNING' ]`)
}

// asTheSites has a node's ledger say that it had some packages before hpcsetup came.
func asTheSites(packages string) string {
	return "printf '%s 1 ii\\n' " + packages + " >>/var/lib/hpcsetup/ledger/packages-before"
}

func closesFirewall(t *testing.T, l *Lab, profile string) {
	l.Console(t, "node02", asTheSites("nftables")+"; systemctl start nftables").Exits(0)
	l.Await(t, "node02", "nft list ruleset | grep hpcsetup")
	assert.Contains(t, Run(t, "remove", profile, "--yes", "--nodes", "node02").Exits(1).Stdout, "node02  skipped: it is running a Slurm job")
	Run(t, "remove", profile, "--yes", "--nodes", "node02", "--force").Exits(0)
	rules := l.SSH(t, "node02", "sudo nft list ruleset; find /etc/systemd -name 'hpcsetup*'").Text()
	assert.Contains(t, rules, "dport 22")
	assert.NotContains(t, rules, "hpcsetup")
}
