package bundle

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
)

// Writer makes a bundle.
type Writer struct {
	archive *zip.Writer
	added   map[string]bool
}

// NewWriter starts one.
func NewWriter(to io.Writer) *Writer {
	return &Writer{archive: zip.NewWriter(to), added: map[string]bool{}}
}

// Count is how many files it has.
func (w *Writer) Count() int { return len(w.added) }

// Add takes a file once, and holds what write gives to its digest.
func (w *Writer) Add(digest string, write func(io.Writer) error) error {
	if w.added[digest] {
		return nil
	}
	w.added[digest] = true
	// All that is fetched is already compressed.
	entry, err := w.archive.CreateHeader(&zip.FileHeader{Name: "files/" + digest, Method: zip.Store})
	if err != nil {
		return err
	}
	hash := sha256.New()
	if err := write(io.MultiWriter(entry, hash)); err != nil {
		return err
	}
	if hex.EncodeToString(hash.Sum(nil)) != digest {
		return errors.New("it does not have the digest that it should")
	}
	return nil
}

// Finish adds the manifest, and seals it.
func (w *Writer) Finish(manifest Manifest) error {
	manifest.Version = Version
	text, err := json.MarshalIndent(manifest, "", " ")
	if err != nil {
		return err
	}
	entry, err := w.archive.Create(manifestName)
	if err == nil {
		_, err = entry.Write(text)
	}
	return errors.Join(err, w.archive.SetComment(seal(text)), w.archive.Close())
}
