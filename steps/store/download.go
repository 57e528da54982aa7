package store

import (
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
)

// stallTimeout ends a transfer that has stopped moving.
const stallTimeout = 30 * time.Second

var errDigest = errors.New("it does not have the digest that it should")

// download returns the path of a verified copy of a file in the workstation's cache. It resumes a broken download.
func download(ctx context.Context, file profiles.Download) (string, error) {
	path := filepath.Join(xdg.CacheHome, "hpcsetup", "files", file.SHA256)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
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
	_, err = backoff.Retry(ctx, func() (any, error) { return nil, complete(ctx, f, file) }, backoff.WithMaxTries(4))
	switch {
	case errors.Is(err, errDigest):
		return "", fmt.Errorf("%s: %w, %s; nothing was installed from it", redacted(file.URL), err, file.SHA256)
	case err != nil:
		return "", fmt.Errorf("cannot download %s: %w; check this workstation's route and proxy, or give a source tarball's local copy as url", redacted(file.URL), err)
	}
	return path, nil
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
	body, resumed, err := open(ctx, file.URL, have)
	if err != nil {
		return err
	}
	defer body.Close()
	if !resumed {
		if err := f.Truncate(0); err != nil {
			return err
		}
	}
	if _, err := io.Copy(io.MultiWriter(f, postponer{stall}), body); err != nil {
		return err
	}
	if digestOf(f) == file.SHA256 {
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

func hasPassword(location string) bool { return redacted(location) != location }

// redacted is a URL without its credentials.
func redacted(location string) string {
	u, err := url.Parse(location)
	if err != nil || u.User == nil {
		return location
	}
	u.User = nil
	return u.String()
}
