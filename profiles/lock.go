package profiles

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Lock pins how a profile was met, so that a node added later gets the same bytes and no node is forgotten.
type Lock struct {
	Version int `yaml:"version"`
	// OS and Stack hold what the profile's stack resolved to.
	OS    string            `yaml:"os"`
	Stack map[string]Pinned `yaml:"stack"`
	// Was holds what a component had been, until its new version is on every node.
	Was map[string]Pinned `yaml:"was,omitempty"`
	// Packages holds the versions of each component's own packages, by component and platform, and then by name.
	Packages map[string]map[string]string `yaml:"packages,omitempty"`
	// Files holds what each request to conda-forge or pip, git tag, or URL with no published digest came to.
	Files map[string][]Download `yaml:"files,omitempty"`
	// UID is the MPI account's, and Keys holds each trusted user's public key.
	UID    int               `yaml:"uid,omitempty"`
	Keys   map[string]string `yaml:"keys,omitempty"`
	Roster []Member          `yaml:"roster"`
}

// Pinned is the exact component that a request resolved to.
type Pinned struct {
	Asked string `yaml:"asked"`
	Use   string `yaml:"use"`
	From  string `yaml:"from,omitempty"`
}

// Download is a file known by its digest.
type Download struct {
	Name   string `yaml:"name"`
	URL    string `yaml:"url"`
	SHA256 string `yaml:"sha256"`
	Size   int64  `yaml:"size,omitempty"`
}

// Valid reports whether the file's name and digest can be used as names of files.
func (d Download) Valid() bool {
	return sha256Hex.MatchString(d.SHA256) && filepath.IsLocal(d.Name) && !strings.ContainsAny(d.Name, "/ \t\n")
}

// Member is how the other nodes know a node.
type Member struct {
	Name     string `yaml:"name"`
	Hostname string `yaml:"hostname"`
	Address  string `yaml:"address"`
	Port     int    `yaml:"port"`
	HostKey  string `yaml:"host_key"`
}

// LockFile is the path of the profile's lock.
// That of a preset which is used as it is stands among the saved profiles.
func (p *Profile) LockFile() string {
	name := cmp.Or(p.File, SavedFile("preset-"+p.Preset))
	if ext := filepath.Ext(name); ext == ".yaml" || ext == ".yml" {
		name = strings.TrimSuffix(name, ext)
	}
	return name + ".lock"
}

// LoadLock reads the profile's lock, which is empty before the first apply.
func (p *Profile) LoadLock() (*Lock, error) {
	lock := &Lock{
		Version: Version, Stack: map[string]Pinned{}, Packages: map[string]map[string]string{},
		Files: map[string][]Download{}, Keys: map[string]string{},
	}
	if _, err := os.Stat(p.LockFile()); p.Handle() == "" || errors.Is(err, fs.ErrNotExist) {
		return lock, nil
	}
	if err := DecodeFile(p.LockFile(), lock); err != nil {
		return nil, err
	}
	if !lock.Intact() {
		return nil, &Error{File: p.LockFile(), Message: "the lock is damaged; restore it, or delete it to resolve the profile afresh"}
	}
	return lock, nil
}

// Intact reports whether all its values can be used as they are.
func (l *Lock) Intact() bool {
	intact := l.Stack != nil && l.Packages != nil && l.Files != nil && l.Keys != nil
	for _, files := range l.Files {
		intact = intact && len(files) > 0
		for _, file := range files {
			intact = intact && file.Valid()
		}
	}
	for _, versions := range l.Packages {
		for name, version := range versions {
			intact = intact && CheckPackage(name+"="+version) == nil
		}
	}
	for _, m := range l.Roster {
		intact = intact && each([]string{m.Name, m.Hostname, m.Address}, CheckHost) == nil && !strings.Contains(m.HostKey, "\n")
	}
	for _, key := range l.Keys {
		intact = intact && !strings.Contains(key, "\n")
	}
	return intact
}

// SaveLock writes the lock beside the profile.
func (p *Profile) SaveLock(lock *Lock) error {
	text, err := dump(lock)
	if err != nil {
		return err
	}
	return writeFile(p.LockFile(), append([]byte("# Written by hpcsetup. Keep it with the profile: it gives later nodes the same bytes.\n"), text...))
}
