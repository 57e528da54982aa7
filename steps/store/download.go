package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/adrg/xdg"
	"github.com/cenkalti/backoff/v5"
	"github.com/gofrs/flock"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/steps"
)

// stallTimeout ends a transfer that has stopped moving.
const stallTimeout = 30 * time.Second

var errDigest = errors.New("it does not have the digest that it should")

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

func fetch(ctx context.Context, f *os.File, file profiles.Download) error {
	_, err := backoff.Retry(ctx, func() (any, error) { return nil, complete(ctx, f, file) }, backoff.WithMaxTries(4))
	if errors.Is(err, errDigest) {
		return fmt.Errorf("%s: %w, %s; nothing was installed from it", Redacted(file.URL), err, file.SHA256)
	}
	return cannotDownload(file.URL, err)
}

func cannotDownload(location string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot download %s: %w; check this workstation's route and proxy, or put a copy in the directory that stack.downloads names", Redacted(location), err)
}

// Read returns the start of a file that has no digest to hold it to.
func Read(ctx context.Context, location string, limit int64) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	if repository, isGit := strings.CutPrefix(location, steps.GitPrefix); isGit {
		url, _, _ := strings.Cut(repository, "#")
		return nil, cannotDownload(url, git(ctx, "ls-remote", "--", url, "HEAD"))
	}
	body, _, err := open(ctx, location, 0)
	if err != nil {
		return nil, cannotDownload(location, err)
	}
	defer body.Close()
	text, err := io.ReadAll(io.LimitReader(body, limit))
	return text, cannotDownload(location, err)
}

// isOnWorkstation is true of what only the workstation can fetch.
func isOnWorkstation(location string) bool {
	return filepath.IsAbs(strings.TrimPrefix(location, "file://")) || strings.HasPrefix(location, steps.GitPrefix)
}

// complete adds what f lacks. It leaves f empty if the result is wrong.
func complete(ctx context.Context, f *os.File, file profiles.Download) error {
	have, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallTimeout, func() { cancel(errors.New("the download stalled")) })
	defer stall.Stop()
	if strings.HasPrefix(file.URL, steps.GitPrefix) {
		stall.Stop() // nothing arrives here until git has it all
	}
	body, resumed, err := open(ctx, file.URL, have)
	if err != nil {
		return err
	}
	defer body.Close()
	if !resumed {
		_, err := f.Seek(0, io.SeekStart)
		if err := cmp.Or(err, f.Truncate(0)); err != nil {
			return err
		}
	}
	if _, err := io.Copy(io.MultiWriter(f, postponer{stall}), body); err != nil {
		return err
	}
	if file.SHA256 == "" || digestOf(f) == file.SHA256 {
		return nil
	}
	if err := f.Truncate(0); err != nil {
		return err
	}
	if resumed { // the old part may have been the bad one
		return errDigest
	}
	return backoff.Permanent(errDigest)
}

// open reads a URL from an offset if it can, or a local path from its start.
func open(ctx context.Context, location string, offset int64) (body io.ReadCloser, resumed bool, err error) {
	if repository, isGit := strings.CutPrefix(location, steps.GitPrefix); isGit {
		body, err := openGit(ctx, repository)
		return body, false, backoff.Permanent(err)
	}
	if path := strings.TrimPrefix(location, "file://"); filepath.IsAbs(path) {
		body, err := os.Open(path)
		return body, false, backoff.Permanent(err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, location, nil)
	if err != nil {
		return nil, false, backoff.Permanent(err)
	}
	// A tarball must arrive as it is, and not be unzipped on the way.
	request.Header.Set("Accept-Encoding", "identity")
	if offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	response, err := http.DefaultClient.Do(request)
	if dns, ok := errors.AsType[*net.DNSError](err); ok && dns.IsNotFound {
		return nil, false, backoff.Permanent(errors.New("no such host"))
	} else if err != nil {
		return nil, false, errors.Unwrap(err)
	}
	if response.StatusCode == http.StatusOK || response.StatusCode == http.StatusPartialContent {
		return response.Body, response.StatusCode == http.StatusPartialContent, nil
	}
	response.Body.Close()
	err = errors.New(response.Status)
	switch {
	case response.StatusCode == http.StatusRequestedRangeNotSatisfiable && offset > 0:
		return open(ctx, location, 0)
	case response.StatusCode < 500 && response.StatusCode != http.StatusTooManyRequests:
		err = backoff.Permanent(err)
	}
	return nil, false, err
}

// postponer puts a timer off whenever bytes arrive.
type postponer struct{ *time.Timer }

func (p postponer) Write(b []byte) (int, error) {
	p.Reset(stallTimeout)
	return len(b), nil
}

func digestOf(f *os.File) string {
	hash := sha256.New()
	_, _ = io.Copy(hash, io.NewSectionReader(f, 0, 1<<62)) // a failed read gives a wrong digest
	return hex.EncodeToString(hash.Sum(nil))
}

func hasPassword(location string) bool { return Redacted(location) != location }

// Redacted is a URL without its credentials.
func Redacted(location string) string {
	u, err := url.Parse(location)
	if err != nil || u.User == nil {
		return location
	}
	u.User = nil
	return u.String()
}
