package steps

import "github.com/hpcsetup/hpcsetup/profiles"

// memlock lets users pin the memory that RDMA needs.
func (c Cluster) memlock() []Step {
	if !c.Stack.Has("ofed") || !profiles.On(c.Profile.Manage.Limits) {
		return nil
	}
	const file = "/etc/security/limits.d/90-hpcsetup.conf"
	return []Step{{
		Name: "memlock", Title: "lift the limit on locked memory in " + file,
		Want: File{file, lines("# "+managedNote, "* soft memlock unlimited", "* hard memlock unlimited")},
	}}
}
