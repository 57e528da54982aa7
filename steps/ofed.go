package steps

import "github.com/hpcsetup/hpcsetup/profiles"

func (t target) ofed() []Step {
	part, ours := t.installs("ofed")
	if !ours {
		return nil
	}
	return t.install(part, recipe{})
}

// memlock lets users pin the memory that RDMA needs.
func (c Cluster) memlock() []Step {
	if _, hasRDMA := c.Stack.Parts["ofed"]; !hasRDMA || !profiles.On(c.Profile.Manage.Limits) {
		return nil
	}
	const file = "/etc/security/limits.d/90-hpcsetup.conf"
	return []Step{{
		Name: "memlock", Title: "lift the limit on locked memory in " + file,
		Want: File{file, lines("# "+managedNote, "* soft memlock unlimited", "* hard memlock unlimited")},
	}}
}
