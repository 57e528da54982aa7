package e2e

import (
	"flag"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/profiles/resolve"
	"github.com/hpcsetup/hpcsetup/ui/cli"
	"github.com/hpcsetup/hpcsetup/ui/manual"
	"github.com/hpcsetup/hpcsetup/ui/text"
)

var update = flag.Bool("update", false, "write the generated files")

func generated(t *testing.T, file, want string) {
	t.Helper()
	if *update {
		Write(t, file, want)
	}
	require.Equal(t, want, Read(t, file), "run `make generate`")
}

// An entry's mark comes from the stacks that these tests install, so that none can be claimed by hand.
func TestMarksFollowFromTheTests(t *testing.T) {
	known, err := catalog.Load()
	require.NoError(t, err)
	known.Tried = map[catalog.Mark]map[string][]string{}
	marks := "# Written by `make generate`, from the stacks in e2e/testdata.\ntried:\n"
	for _, mark := range []catalog.Mark{catalog.Real, catalog.StandIn} {
		systems := map[string][]string{}
		files, _ := filepath.Glob("testdata/" + string(mark) + "/*.yaml")
		for _, file := range files {
			profile, err := profiles.Load(Write(t, t.TempDir()+"/p.yaml", "version: 1\nnodes: {compute: n}\n"+Read(t, file)))
			require.NoError(t, err)
			resolver, err := resolve.Offline(known, profile, "x86_64")
			require.NoError(t, err)
			stack, err := resolver.Resolve()
			require.NoError(t, err)
			for _, part := range stack.Parts {
				if !slices.ContainsFunc(known.Entries, func(e catalog.Entry) bool { return e.ID() == part.ID() }) {
					part.Version = "" // one that takes any version
				}
				if !slices.Contains(systems[part.ID()], stack.ID) {
					systems[part.ID()] = append(systems[part.ID()], stack.ID)
				}
			}
		}
		known.Tried[mark], marks = systems, marks+"  "+string(mark)+":\n"
		for _, id := range slices.Sorted(maps.Keys(systems)) {
			marks += fmt.Sprintf("    %s: [%s]\n", id, strings.Join(systems[id], ", "))
		}
	}
	generated(t, "../profiles/catalog/data/99-tried.yaml", marks)
	generated(t, "../docs/support.md", Read(t, "testdata/support.md")+"\n"+text.Entries(known, known.Components()).Markdown())
}

func TestReferencesFollowFromTheCode(t *testing.T) {
	generated(t, "../docs/reference.md", manual.Commands(cli.Root("")))
	generated(t, "../docs/profile-keys.md", manual.ProfileKeys())
	generated(t, "../docs/profile.schema.json", Run(t, "schema").Text()+"\n")
}
