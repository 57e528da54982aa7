package catalog

import (
	"cmp"
	"errors"
	"regexp"
	"slices"

	"github.com/hpcsetup/hpcsetup/profiles"
)

var entryName = regexp.MustCompile(`^[a-z][a-z0-9-]*$`)

// check finds what would make an entry install nothing, or somewhere else. Its words follow the entry's name.
func (e Entry) check() error {
	fault := func(holds bool, words string) error {
		if holds {
			return nil
		}
		return errors.New(words)
	}
	installs := func(e Entry) bool {
		return len(e.Packages)+len(e.Files)+len(e.Conda)+len(e.URL)+len(e.Within)+len(e.Vars) > 0 || e.From == Pip
	}
	return cmp.Or(
		fault(entryName.MatchString(e.Name) && entryName.MatchString(e.Component), "needs a name of small letters, digits and '-'"),
		fault(profiles.Optional(profiles.CheckWord)(e.Version) == nil, "has a version that is not one word"),
		fault(installs(e) || slices.ContainsFunc(e.When, installs), "installs nothing; give it packages, conda or a url, or the version that it is `like`"),
		fault(e.From != Source || e.URL != "", "needs a url"),
		fault(profiles.Optional(profiles.CheckDigest)(e.SHA256) == nil, "has a sha256 that is not 64 digits of 0-9 and a-f"),
		fault(e.Component != "mpi" || e.Launcher == "hydra" || e.Launcher == "openmpi", "needs a launcher: hydra or openmpi"),
	)
}
