package steps

import "github.com/hpcsetup/hpcsetup/remote/shell"

// Prefix is a tree that is unpacked from an artifact.
type Prefix struct {
	Path     string
	Artifact *Artifact
	// Verify must pass before the prefix counts as installed.
	Verify string
	// Deep has Check hash every file, and not only compare sizes.
	Deep bool
}

// Check implements Want.
func (p Prefix) Check() string {
	check := shell.Line("check_prefix", p.Path, p.Artifact.Key)
	if p.Deep {
		check += shell.Line("hash_prefix", p.Path)
	}
	return check
}

// Apply implements Want.
func (p Prefix) Apply() string {
	return shell.Line("unpack_prefix", p.Path, p.Artifact.Key, p.Artifact.Path()) + p.Verify +
		shell.Line("accept_prefix", p.Path, p.Artifact.Key)
}

func (p Prefix) requires() string {
	return shell.Line("require_ours", p.Path) + shell.Line("require_usable", p.Path)
}
