package steps

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// Source is a repository that a builder reads beside its own. No node's own configuration ever names it.
type Source struct {
	catalog.Repository
	// ID is what the package manager calls it.
	ID string
	// KeyFiles have a digest only where the repository has no fingerprints.
	KeyFiles []profiles.Download
}

// Sources returns the repositories that the node's packages may come from.
func (t Target) Sources() []Source {
	sources := make([]Source, len(t.repositories))
	for i, repository := range t.repositories {
		sources[i] = Source{Repository: repository, ID: fmt.Sprintf("hpcsetup-%s-%.6s", repository.Name, Digest(repository.URL))}
		for _, key := range repository.Keys {
			sources[i].KeyFiles = append(sources[i].KeyFiles, t.download(catalog.File{URL: key}))
		}
	}
	return sources
}

// Preferences is the script that leads the package manager to the right versions of dependencies. It needs the Library.
func (t Target) Preferences() (script string) {
	for _, p := range t.parts {
		for _, spec := range p.Prefers {
			script += shell.Line("prefer_version", strings.SplitN(spec, "=", 2)...)
		}
	}
	return script
}

// Serves reports whether a package came from this repository, given the URL or the repository's id that its manager reports.
func (s Source) Serves(origin string) bool {
	return origin == s.ID || s.URL != "" && strings.HasPrefix(origin, s.URL)
}

// Script has the package manager read the repository. printKeys is a command that prints its keys. It needs the Library.
func (s Source) Script(printKeys string) string {
	add := shell.Line("add_source", s.ID, s.URL, cmp.Or(s.Suite, "./"), strconv.Itoa(s.Priority))
	switch key := shell.Quote(s.NodeKey); {
	case s.Enable != "":
		return shell.Line("enable_source", s.Enable)
	case s.NodeKey != "":
		return "[ ! -e " + key + " ] || " + strings.TrimSpace(add) + " <" + key + "\n"
	}
	return "keys=$(" + strings.TrimSpace(printKeys) + ")\nprintf '%s\\n' \"$keys\" | " + add
}
