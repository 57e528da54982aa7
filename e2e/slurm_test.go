package e2e

import (
	"strings"
	"testing"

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
