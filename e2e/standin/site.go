// Package standin makes signed repositories, tarballs and git repositories that are laid out like the vendors', and hold mock-ups.
package standin

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// Site serves, on loopback, what https://HOST/PATH would under /HOST/PATH.
type Site struct {
	t   testing.TB
	dir string
	URL string
	// Key signs for every vendor.
	Key Key
}

// New starts an empty site.
func New(t testing.TB) *Site {
	s := &Site{t: t, dir: t.TempDir()}
	server := httptest.NewServer(http.FileServer(http.Dir(s.dir)))
	t.Cleanup(server.Close)
	s.URL, s.Key = server.URL+"/", NewKey(t)
	return s
}

// Path is where the site keeps HOST/PATH.
func (s *Site) Path(place string) string { return filepath.Join(s.dir, place) }

// Catalog is the start of a site's catalog that turns to this site, and trusts its key.
func (s *Site) Catalog() string {
	text := fmt.Sprintf("mirrors:\n  https://: %s\n", s.URL)
	for _, owner := range []string{"NVIDIA", "apache", "nusdbsystem"} {
		text += fmt.Sprintf("  https://github.com/%s/: %s/\n", owner, s.Path("git/"+owner))
	}
	text += "repositories:\n"
	for _, name := range []string{"cuda", "nvidia-ml", "doca", "mlnx", "oneapi", "epel"} {
		text += fmt.Sprintf("- {name: %s, fingerprints: [%s]}\n", name, s.Key.Fingerprint)
	}
	return text
}

// Publish puts a key at some places.
func (s *Site) Publish(key Key, places ...string) {
	for _, place := range places {
		Write(s.t, s.Path(place), key.Public)
	}
}

// Files holds texts by path. Those that start with #! can be run.
type Files map[string]string

// Stub is a mock-up that runs some shell.
func Stub(script string) string { return "#!/bin/sh\n# A stand-in.\n" + script + "\n" }

func (f Files) write(t testing.TB, dir string) string {
	require.NoError(t, os.MkdirAll(dir, 0o755))
	for path, text := range f {
		if file := Write(t, filepath.Join(dir, path), text); strings.HasPrefix(text, "#!") {
			require.NoError(t, os.Chmod(file, 0o755))
		}
	}
	return dir
}

// Tarball publishes files under one top folder, and returns the digest.
func (s *Site) Tarball(place string, files Files) string {
	dir := s.t.TempDir()
	files.write(s.t, dir+"/top")
	Exec(s.t, "tar", "-czf", Write(s.t, s.Path(place), ""), "-C", dir, "top").Exits(0)
	return fmt.Sprintf("%x", sha256.Sum256([]byte(Read(s.t, s.Path(place)))))
}

// Git publishes a repository as OWNER/NAME, and returns its commit.
func (s *Site) Git(name string, files Files) string {
	return sh(s.t, files.write(s.t, s.Path("git/"+name+".git")), `git init -q; git add .; git -c user.name=stand-in -c user.email=stand-in@example.org commit -qm stand-in
git config uploadpack.allowAnySHA1InWant true; git rev-parse HEAD`)
}

// Wheels returns a folder with an empty wheel for each NAME==VERSION.
func Wheels(t testing.TB, requirements []string) string {
	dir := t.TempDir()
	for _, requirement := range requirements {
		name, version, _ := strings.Cut(strings.ReplaceAll(requirement, "-", "_"), "==")
		info := name + "-" + version + ".dist-info/"
		tree := Files{
			info + "METADATA": "Metadata-Version: 2.1\nName: " + name + "\nVersion: " + version + "\n", info + "RECORD": "",
			info + "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n", name + "_stand_in.py": "",
		}.write(t, t.TempDir())
		sh(t, tree, "python3 -m zipfile -c "+shell.Quote(dir+"/"+name+"-"+version+"-py3-none-any.whl")+" *")
	}
	return dir
}

// Key is an OpenPGP key.
type Key struct{ home, Fingerprint, Public string }

// NewKey makes one.
func NewKey(t testing.TB) Key {
	// gpg's socket needs a short path.
	home, err := os.MkdirTemp("", "gpg")
	require.NoError(t, err)
	t.Cleanup(func() {
		Exec(t, "gpgconf", "--homedir", home, "--kill", "all")
		os.RemoveAll(home)
	})
	key := Key{home: home}
	key.Fingerprint = key.sh(t, home, "gpg --batch --passphrase '' --quick-generate-key stand-in rsa2048 sign never; gpg --list-keys --with-colons | awk -F: '/^fpr/ { print $10 }'")
	key.Public = key.sh(t, home, "gpg --armor --export") + "\n"
	return key
}

func (k Key) sh(t testing.TB, dir, script string) string {
	return sh(t, dir, "export "+shell.Set("GNUPGHOME", k.home)+script)
}

func sh(t testing.TB, dir, script string) string {
	t.Helper()
	return Exec(t, "sh", "-ec", shell.Line("cd", dir)+script).Text()
}
