//go:build full

package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/profiles/resolve"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/store"
)

// Only conda-forge says what an entry weighs before there is a node to ask.
func TestSizesThatTheWizardShows(t *testing.T) {
	known, err := catalog.Load()
	require.NoError(t, err)
	sizes := "# Megabytes to download on x86_64. Written by `make test-full RUN=Sizes ARGS=-update`.\nsizes:\n"
	for _, entry := range append(known.Of("cuda"), known.Of("mpi")...) {
		profile := resolve.Asking("debian@12", entry)
		resolver, err := resolve.Offline(known, profile, "x86_64")
		require.NoError(t, err)
		stack, err := resolver.Resolve()
		if entry.From != catalog.Conda || err != nil {
			continue
		}
		for _, request := range (steps.Cluster{Catalog: known, Profile: profile, Stack: stack}).On(resolver.Nodes[0], steps.Role{}).Requests()[:1] {
			files, err := store.Solve(t.Context(), request)
			if err != nil { // a mirror may have only some versions
				assert.Zero(t, known.Sizes[entry.ID()], err)
				continue
			}
			megabytes := (&steps.Artifact{Files: files}).Size()/1e6 + 1
			if sizes += fmt.Sprintf("  %s: %d\n", entry.ID(), megabytes); !*update {
				assert.InEpsilon(t, megabytes, known.Sizes[entry.ID()], 0.25, entry.ID())
			}
		}
	}
	if *update {
		Write(t, "../profiles/catalog/data/98-sizes.yaml", sizes)
	}
}
