package profiles

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const sample = `# Alpha, in the basement.
version: 1
name: alpha
nodes:
  head: head01
  compute: gpu[01-02] # two so far
stack:
  cuda: "12.10"
  mpi: {use: openmpi@5.0.10, from: source}
users: [chen, maria]
`

func loadText(t *testing.T, text string) (*Profile, error) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "p.yaml")
	require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
	return Load(file)
}

func TestFilesAsPeopleSaveThemReadAlike(t *testing.T) {
	utf16 := "\xff\xfe" + strings.Join(strings.Split(sample, ""), "\x00") + "\x00"
	for name, text := range map[string]string{
		"clean": sample, "CRLF": strings.ReplaceAll(sample, "\n", "\r\n"), "byte order mark": "\ufeff" + sample, "UTF-16": utf16,
		"document markers": "---\n" + sample + "...\n", "an unquoted version": strings.ReplaceAll(sample, `"`, ""),
	} {
		p, err := loadText(t, text)
		require.NoError(t, err, name)
		assert.Equal(t, []string{"head01", "gpu01", "gpu02"}, p.Hosts(), name)
		assert.Equal(t, Stack{CUDA: Component{Use: "12.10"}, MPI: Component{Use: "openmpi@5.0.10", From: "source"}}, p.Stack, name)
		assert.Equal(t, []string{"chen", "hpcsetup", "maria"}, p.Trusted(), name)
	}
}

func TestFaultsHaveAPlaceAndARemedy(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"  head:", "  haed:", `:5:3: unknown key "haed"; did you mean "head"?`},
		{"  head:", "\thead:", "indent with spaces"},
		{"gpu[01-02]", "gpu[02-01]", ":6:12: nodes.compute: \"gpu[02-01]\": 02-01 runs backwards"},
		{"gpu[01-02]", "[gpu[01-02]]", "put host ranges in quotes"},
		{"name: alpha", "name: alpha\nname: beta", `:4:1: "name" is already set on line 3`},
		{"name: alpha", "name: [alpha]", "name takes a single value"},
		{"version: 1", "version: 2\nfuture: true", "format version 2 is newer"},
		{"version: 1", "", `the key "version" is missing`},
		{"maria", "root", "root never gets node-to-node trust"},
		{"name: alpha", "sshd: {settings: {Match: all}}", "would change the meaning"},
		{"name: alpha", "sshd: {settings: {Banner: \"a\\nPermitRootLogin yes\"}}", "a value on one line"},
		{"name: alpha", "fabric: {rate: fast}", "not a link rate"},
		{"name: alpha", "ssh: {jump: -oProxyCommand=x}", "not a jump host"},
		{"name: alpha", "paths: {prefix: /opt/../etc}", "not an absolute path"},
		{"basement", "K\xe4llare", "save the file as UTF-8"},
		{"name: alpha", "name:\u00a0alpha\nx: y", "no-break spaces"},
		{"users:", "---\nusers:", "a second document"},
		{sample, "", "the file is empty"},
		{sample, strings.Repeat("#\n", maxFileSize), "over 10 MB"},
	} {
		_, err := loadText(t, strings.Replace(sample, c.old, c.new, 1))
		require.ErrorContains(t, err, c.want)
		assert.ErrorAs(t, err, new(*Error))
	}
}

func TestSavingKeepsComments(t *testing.T) {
	p, err := loadText(t, sample)
	require.NoError(t, err)
	p.Nodes.Compute = List{"gpu[01-03]"}
	require.NoError(t, p.Save(p.File))
	saved, err := os.ReadFile(p.File)
	require.NoError(t, err)
	assert.Equal(t, strings.Replace(sample, "01-02", "01-03", 1), string(saved))
}

func TestLockIsReadBackWholeOrRefused(t *testing.T) {
	p, err := loadText(t, sample)
	require.NoError(t, err)
	lock, err := p.LoadLock()
	require.NoError(t, err)
	lock.Roster = []Member{{Name: "gpu01", Hostname: "gpu01", Address: "10.0.0.1", Port: 22, HostKey: "ssh-ed25519 AAAA"}}
	lock.Files["mpich"] = []Download{{Name: "mpich.conda", URL: "https://example.org/mpich.conda", SHA256: strings.Repeat("0", 64)}}
	require.NoError(t, p.SaveLock(lock))
	again, err := p.LoadLock()
	require.NoError(t, err)
	assert.Equal(t, lock, again)

	lock.Files["mpich"][0].Name = "../../etc/passwd"
	require.NoError(t, p.SaveLock(lock))
	_, err = p.LoadLock()
	assert.ErrorContains(t, err, "the lock is damaged")
}
