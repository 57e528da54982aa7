//go:build full

package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
)

// Both are made from what is committed, and run outside the checkout.
func TestReleasedProgramsRunTheDemo(t *testing.T) {
	root, dir := Exec(t, "git", "rev-parse", "--show-toplevel").Text(), t.TempDir()
	inClone := func(script string) { Exec(t, "sh", "-ec", "cd "+dir+"/clone\n"+script).Exits(0) }
	Exec(t, "git", "clone", "--quiet", "file://"+root, dir+"/clone").Exits(0)
	inClone("GOBIN=" + dir + "/installed go install .; goreleaser release --snapshot --clean; cd dist; sha256sum --check checksums.txt")
	for pattern, count := range map[string]int{"*_linux_*.tar.gz": 2, "*_darwin_*.tar.gz": 2, "*.deb": 2, "*.rpm": 2} {
		files, _ := filepath.Glob(dir + "/clone/dist/" + pattern)
		assert.Len(t, files, count, pattern)
	}
	inClone("dpkg-deb --extract dist/*_$(dpkg --print-architecture).deb ../deb")
	for _, file := range []string{"man/man1/hpcsetup-apply.1", "bash-completion/completions/hpcsetup", "doc/hpcsetup/profile.schema.json"} {
		assert.FileExists(t, dir+"/deb/usr/share/"+file)
	}
	assert.Contains(t, Exec(t, "ldd", dir+"/deb/usr/bin/hpcsetup").Exits(1).Stderr, "not a dynamic executable")
	t.Chdir(t.TempDir())
	for _, program := range []string{dir + "/deb/usr/bin/hpcsetup", dir + "/installed/hpcsetup"} {
		assert.Regexp(t, `^hpcsetup v?\d`, Exec(t, program, "version").Text())
		require.Contains(t, Exec(t, program, "demo", "--yes").Text(), "4 of 4 nodes accepted")
	}
}
