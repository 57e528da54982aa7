package catalog

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestVersionsCompareAsVendorsMeanThem(t *testing.T) {
	assert.True(t, Satisfies("8.10", ">8.6"))
	assert.True(t, Satisfies("13.2", ">=6 <=13"))
	assert.False(t, Satisfies("10.3", ">=5.0 <>10.3"))
	assert.False(t, Satisfies("24.10-1.1.4.0", "<24.10"))
	assert.True(t, Covers("cuda@12", "cuda@12.8"))
	assert.False(t, Covers("cuda@12.1", "cuda@12.10"))
	assert.False(t, Covers("nccl", "nccl-tests@2"))
}

func loadSite(t *testing.T, text string) (*Catalog, error) {
	file := filepath.Join(t.TempDir(), "site.yaml")
	require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
	return Load(file)
}

func TestASiteAddsAndOverrides(t *testing.T) {
	c, err := loadSite(t, `
mirrors: {"https://": "http://cache/", "https://www.mpich.org/static/": "http://mpich/"}
systems: [{id: rocky@11, like: rocky@10, is: [rpm, el@10], gcc: "16"}]
entries:
- {name: openmpi, version: 5.0.12, from: source, like: 5.0.10}
- {name: mpich, from: source, configure: [--ours]}
- {name: hdf5, version: "1.14", from: source, url: hdf5.tar.gz, needs: [mpi]}
`)
	require.NoError(t, err)
	assert.Equal(t, "http://mpich/a", c.Mirrored("https://www.mpich.org/static/a"))
	assert.Equal(t, "http://cache/example.org/a", c.Mirrored("https://example.org/a"))
	system, _ := c.System("rocky@11.1")
	assert.Equal(t, []string{"dnf", "16", ""}, []string{system.Manager, system.GCC, system.Ends})

	added := c.Of("mpi")[0]
	assert.Equal(t, []string{"Open MPI 5.0.12", "openmpi", ""}, []string{added.Label(), added.Launcher, added.SHA256}, "it keeps no other version's digest")
	for _, entry := range c.Of("mpi") {
		assert.Equal(t, entry.Name == "mpich" && entry.From == Source, assert.ObjectsAreEqual([]string{"--ours"}, entry.Configure), entry.ID())
	}
	assert.Equal(t, "hdf5", c.Components()[len(c.Components())-1])
	assert.True(t, filepath.IsAbs(c.Of("hdf5")[0].URL))
}

func TestASitesMistakesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"entries:\n- {name: x, form: source}":                              `site.yaml:2:13: unknown key "form"; did you mean "from"?`,
		"entries: [{name: openmpi, version: '9', from: source}]":           "installs nothing",
		"entries: [{name: mpich, from: source, sha256: abc}]":              "not 64 digits",
		"entries: [{name: x, from: distro, version: ../../etc}]":           "not one word",
		"entries: [{name: cuda, version: '14', from: vendor, like: '99'}]": "is like version 99",
		"systems: [{id: suse@15}]":                                         "needs an id, and either `like` or a manager",
		"repositories: [{name: ours, url: 'http://example.org/'}]":         "needs a url and the keys that sign it",
		"entries: &a [{versions: *a}]":                                     "stands within itself",
	} {
		_, err := loadSite(t, text)
		assert.ErrorContains(t, err, want)
	}
}

func orderedAlike(t *testing.T, a, b string) {
	assert.Equal(t, Compare(a, b), -Compare(b, a))
	if version := strings.Join(digits.FindAllString(a, -1), "."); version != "" {
		assert.True(t, Satisfies(a, ">="+version+" <="+version), a)
		assert.False(t, Satisfies(a, "<>"+version), a)
	}
}

func TestAnyTwoVersionsHaveOneOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	version := func() string {
		return fmt.Sprintf("%d.%02d-%d", random.IntN(3), random.IntN(12), random.IntN(3))[:1+random.IntN(6)]
	}
	for range 2000 {
		orderedAlike(t, version(), version())
	}
}

func FuzzVersions(f *testing.F) {
	f.Add("24.10-1.1.4.0", "5.8")
	f.Fuzz(orderedAlike)
}
