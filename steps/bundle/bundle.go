// Package bundle keeps all that an install fetches in one file: a zip of files named by their digests, and a manifest.
package bundle

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"

	"github.com/hpcsetup/hpcsetup/profiles"
)

// Version is the newest format of bundles that this program reads, and the one it writes.
const Version = 1

const (
	manifestName = "manifest.json"
	sealPrefix   = "hpcsetup bundle, manifest sha256 "
)

// Manifest is what a lock needs in order to ask for exactly these files.
type Manifest struct {
	Version  int                            `json:"version"`
	Packages map[string]map[string]string   `json:"packages"`
	Files    map[string][]profiles.Download `json:"files"`
	// Conda is whether conda-forge was on offer, which decides what a stack comes to.
	Conda bool `json:"conda"`
	// Indexes holds the digest of each platform's package indexes, whose signatures were checked when they were fetched.
	Indexes map[string]string `json:"indexes"`
}

// Bundle is one that is open for reading.
type Bundle struct {
	Manifest
	archive *zip.ReadCloser
}

// Open reads a bundle's manifest. Its files are checked when they are asked for.
func Open(file string) (*Bundle, error) {
	refuse := func(format string, args ...any) error {
		return &profiles.Error{File: file, Message: fmt.Sprintf(format, args...)}
	}
	archive, err := zip.OpenReader(file)
	if err != nil {
		return nil, refuse("it is not a whole bundle (%v); copy it again, or make it with `hpcsetup bundle`", err)
	}
	b := &Bundle{archive: archive}
	text, _ := fs.ReadFile(archive, manifestName)
	switch {
	case archive.Comment != seal(text) || json.Unmarshal(text, &b.Manifest) != nil:
		err = refuse("its manifest is missing or damaged; copy it again, or make it with `hpcsetup bundle`")
	case b.Version > Version:
		err = profiles.TooNew(file, b.Version, Version)
	default:
		return b, nil
	}
	b.Close()
	return nil, err
}

func seal(manifest []byte) string { return fmt.Sprintf("%s%x", sealPrefix, sha256.Sum256(manifest)) }

// Close closes the file.
func (b *Bundle) Close() { b.archive.Close() }

// Fill gives a lock what the bundle settled, and the lock has not.
func (b *Bundle) Fill(lock *profiles.Lock) error {
	fill(lock.Files, b.Files)
	for key, versions := range b.Packages {
		if lock.Packages[key] == nil {
			lock.Packages[key] = maps.Clone(versions)
		}
	}
	if !lock.Intact() {
		return &profiles.Error{Message: "the bundle's manifest is not one that hpcsetup wrote; make it again"}
	}
	return nil
}

func fill[V any](into, from map[string]V) {
	for key, value := range from {
		if _, has := into[key]; !has {
			into[key] = value
		}
	}
}

// File opens the one with a digest.
func (b *Bundle) File(digest string) (fs.File, error) { return b.archive.Open("files/" + digest) }

// Has reads a file through, to see that it is there and intact.
func (b *Bundle) Has(digest string) bool {
	file, err := b.File(digest)
	if err != nil {
		return false
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return err == nil && hex.EncodeToString(hash.Sum(nil)) == digest
}
