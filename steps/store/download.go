package store

import (
	"cmp"
	"context"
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

	"github.com/cenkalti/backoff/v7"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/steps"
)

// stallTimeout ends a transfer that has stopped moving.
const stallTimeout = 30 * time.Second

var errDigest = errors.New("it does not have the digest that it should")

func fetch(ctx context.Context, f *os.File, file profiles.Download) error {
	_, err := backoff.Retry(ctx, func() (any, error) { return nil, complete(ctx, f, file) }, backoff.WithMaxTries(4))
	err = backoff.LastError(err)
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
