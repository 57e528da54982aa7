//go:build full

package export

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/profiles/resolve"
)

// Each entry meets every offer of each later component whose rules or recipe can see it.
func TestPairsOfEntries(t *testing.T) {
	for _, os := range []string{"debian@13", "ubuntu@18.04", "ubuntu@22.04", "rocky@8.6", "rocky@10", "centos@7"} {
		t.Run(os, func(t *testing.T) {
			t.Parallel()
			pairs := 0
			for i, key := range known().Components() {
				for _, first := range offered(t, resolve.Asking(os), "x86_64", key) {
					part, _ := first.Stack.Part(key)
					for _, later := range known().Components()[i+1:] {
						if sees(later, key) {
							pairs += len(offered(t, resolve.Asking(os, part.Entry), "x86_64", later))
						}
					}
				}
			}
			assert.Greater(t, pairs, 100)
		})
	}
}

func sees(component, other string) bool {
	return slices.ContainsFunc(known().Of(component), func(e catalog.Entry) bool {
		_, limitsSource := e.Sources[other]
		return limitsSource || e.Requires[other] != "" || slices.Contains(e.Related(), other)
	})
}
