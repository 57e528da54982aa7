package steps

import "github.com/hpcsetup/hpcsetup/profiles"

// memlock lets users pin the memory that RDMA needs.
func (c Cluster) memlock() []Step {
	if !c.LiftsMemlock() {
		return nil
	}
	const file = "/etc/security/limits.d/90-hpcsetup.conf"
	return []Step{{
		Name: "memlock", Title: "lift the limit on locked memory in " + file,
		Want: File{file, lines("# "+managedNote, "* soft memlock unlimited", "* hard memlock unlimited")},
	}}
}

// LiftsMemlock reports whether the limit on locked memory is hpcsetup's to lift.
func (c Cluster) LiftsMemlock() bool {
	return c.Stack.Has("ofed") && profiles.On(c.Profile.Manage.Limits)
}

// slurmMemlock is for jobs, which take their limit from slurmd and not from PAM. Restarting it is left to the site.
func (t Target) slurmMemlock() []Step {
	if !t.LiftsMemlock() || t.node.Tools["slurmd"] == "" || !profiles.On(t.Profile.Manage.Slurm) {
		return nil
	}
	file := File{"/etc/systemd/system/slurmd.service.d/90-hpcsetup.conf", lines("# "+managedNote, "[Service]", "LimitMEMLOCK=infinity")}
	return []Step{{
		Name: "Slurm's memlock", Title: "lift slurmd's limit on locked memory, from its next start",
		Want: Script{Test: "systemctl show -p LimitMEMLOCK slurmd | grep -q infinity || " + file.Check(), Do: file.Apply() + "systemctl daemon-reload\n"},
	}}
}
