package steps

import (
	"strconv"

	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// How many times its download's size a thing takes: unpacked, as a copy in the cache, and there while it is made.
const (
	unpacked = 4
	cached   = 2
	making   = 4
)

// Room is met where every file system can hold what some steps, a transaction and the node's own builds will put on it.
func Room(todo []Step, transaction Transaction, builds []*Artifact) (step Step, needed bool) {
	var needs []string
	add := func(path string, times int64, artifact *Artifact) {
		needs = append(needs, path, strconv.FormatInt(times*artifact.Size()/1024, 10))
	}
	if transaction.Artifact != nil {
		add("/usr", unpacked, transaction.Artifact)
		add(Cache, cached, transaction.Artifact)
	}
	for _, step := range todo {
		if prefix, ok := step.Want.(Prefix); ok {
			add(prefix.Path, unpacked, prefix.Artifact)
			add(Cache, cached, prefix.Artifact)
		}
	}
	for _, artifact := range builds {
		add(Cache, making, artifact)
	}
	return Step{Name: "room", Want: Script{Test: shell.Line("require_room", needs...)}}, len(needs) > 0
}

// NoneInstalled is met unless installing the packages would replace one that running programs may use.
func NoneInstalled(names []string) Step {
	return Step{Name: "replacements", Want: Script{Test: shell.Line("check_absent", names...)}}
}
