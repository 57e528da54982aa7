//go:build full

package e2e

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/profiles/resolve"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/store"
)

// What an entry weighs can be learned here from conda-forge, and from Debian's mirror.
func TestSizesThatTheWizardShows(t *testing.T) {
	known, err := catalog.Load()
	require.NoError(t, err)
	entries, bytes := slices.Concat(known.Of("cuda"), known.Of("ofed"), known.Of("mpi")), map[string]int64{}
	for _, system := range []string{"debian@12", "debian@13"} {
		l := NewLab(t, 1, "--link-rate", "0", "--os", system)
		for _, entry := range entries {
			profile := resolve.Asking(system, entry)
			profile.Stack.OSU.Use, profile.Stack.MPI.Use = profiles.None, cmp.Or(profile.Stack.MPI.Use, profiles.None)
			resolver, err := resolve.Offline(known, profile, "x86_64")
			require.NoError(t, err)
			stack, err := resolver.Resolve()
			switch {
			case err != nil || bytes[entry.ID()] > 0:
			case entry.From == catalog.Conda:
				target := steps.Cluster{Catalog: known, Profile: profile, Stack: stack}.On(resolver.Nodes[0], steps.Role{})
				files, _ := store.Solve(t.Context(), target.Requests()[0]) // a mirror may have only some versions
				bytes[entry.ID()] = (&steps.Artifact{Files: files}).Size()
			case entry.From == catalog.Distro:
				bytes[entry.ID()] = plannedForANode(t, l, profile)
			}
		}
		l.Down(t)
	}
	sizes := "# Megabytes to download for a bare x86_64 node. Written by `make test-full RUN=Sizes ARGS=-update`.\nsizes:\n"
	for _, entry := range entries {
		megabytes := (bytes[entry.ID()] + 1e6 - 1) / 1e6
		if megabytes > 0 {
			sizes += fmt.Sprintf("  %s: %d\n", entry.ID(), megabytes)
		}
		if !*update {
			assert.InDelta(t, megabytes, known.Sizes[entry.ID()], 0.25*float64(megabytes), entry.ID())
		}
	}
	if *update {
		Write(t, "../profiles/catalog/data/98-sizes.yaml", sizes)
	}
}

func plannedForANode(t *testing.T, l *Lab, profile *profiles.Profile) (bytes int64) {
	profile.SSH.Config, profile.Nodes = l.Path("ssh_config"), profiles.Nodes{Head: "head", Compute: profiles.List{"node01"}}
	require.NoError(t, profile.Save(l.Path("sized.yaml")))
	for _, artifact := range Run(t, "plan", profile.File, "--json", "--nodes", "node01").Exits(0).Events[event.Plan]()[0].Artifacts {
		bytes += artifact.Bytes
	}
	return bytes
}
