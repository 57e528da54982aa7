package steps

import (
	"slices"
	"strconv"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// Cache is where nodes keep artifacts and their inputs. Only root can write there.
const Cache = "/var/cache/hpcsetup"

// Artifact is a file that is made once and spread to the nodes that need it.
type Artifact struct {
	// Key is the digest of its inputs, and its name.
	Key, Title string
	Files      []profiles.Download
	// Build runs unprivileged, finds Files in ./inputs, and writes the artifact to descriptor 3.
	Build string
	// Tools are the packages, and Needs the steps, that the node which makes it must have first.
	Tools, Needs []string
}

// newArtifact names an artifact by its files and whatever else decides its bytes.
// Our own shell is left out, so that a new hpcsetup does not reinstall every cluster.
func newArtifact(a Artifact, inputs ...string) *Artifact {
	inputs = slices.Clone(inputs)
	for _, file := range a.Files {
		inputs = append(inputs, file.SHA256)
	}
	a.Key = Digest(inputs...)[:32]
	return &a
}

// Path is where a node holds the artifact.
func (a *Artifact) Path() string { return Cache + "/artifacts/" + a.Key }

// Size is that of the files to download, where they are known.
func (a *Artifact) Size() (bytes int64) {
	for _, file := range a.Files {
		bytes += file.Size
	}
	return bytes
}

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
	const unpackedRatio = 5
	kB := p.Artifact.Size() / 1024
	return shell.Line("require_ours", p.Path) +
		shell.Line("require_room", p.Path, strconv.FormatInt(unpackedRatio*kB, 10)) +
		shell.Line("require_room", Cache, strconv.FormatInt(2*kB, 10))
}
