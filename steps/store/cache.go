package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/adrg/xdg"
	"github.com/gofrs/flock"

	"github.com/hpcsetup/hpcsetup/profiles"
)

// download returns the path of a verified copy of a file in the workstation's cache. It resumes a broken download.
func download(ctx context.Context, file profiles.Download) (string, error) {
	path, err := cached(file.SHA256)
	if err != nil {
		return "", err
	}
	lock := flock.New(path)
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return "", err
	}
	defer lock.Close()
	f, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		return "", err
	}
	defer f.Close()
	if digestOf(f) == file.SHA256 {
		return path, nil
	}
	return path, fetch(ctx, f, file)
}

// Copy returns the path of a file on the workstation: verified if it has a digest, and otherwise only if it is the operator's own.
func Copy(ctx context.Context, file profiles.Download) (string, error) {
	switch {
	case file.SHA256 != "":
		return download(ctx, file)
	case filepath.IsAbs(file.URL):
		return file.URL, nil
	}
	return "", fmt.Errorf("%s has no published digest; give its sha256 beside its url", Redacted(file.URL))
}

// learn downloads a file whose digest is not known yet.
func learn(ctx context.Context, location string) (digest string, size int64, err error) {
	dir, err := cached("")
	if err != nil {
		return "", 0, err
	}
	f, err := os.CreateTemp(dir, "new-")
	if err != nil {
		return "", 0, err
	}
	defer os.Remove(f.Name())
	defer f.Close()
	if err := fetch(ctx, f, profiles.Download{URL: location}); err != nil {
		return "", 0, err
	}
	digest = digestOf(f)
	size, err = f.Seek(0, io.SeekEnd)
	return digest, size, cmp.Or(err, os.Rename(f.Name(), filepath.Join(dir, digest)))
}

func cached(name string) (string, error) {
	dir := filepath.Join(xdg.CacheHome, "hpcsetup", "files")
	return filepath.Join(dir, name), os.MkdirAll(dir, 0o755)
}

func digestOf(f *os.File) string {
	hash := sha256.New()
	_, _ = io.Copy(hash, io.NewSectionReader(f, 0, 1<<62)) // a failed read gives a wrong digest
	return hex.EncodeToString(hash.Sum(nil))
}

func openCached(file profiles.Download) (*os.File, error) {
	path, _ := cached(file.SHA256)
	f, err := os.Open(path)
	if err == nil && digestOf(f) != file.SHA256 {
		f.Close()
		return nil, errDigest
	}
	return f, err
}
