package store

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/adrg/xdg"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/steps"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	xdg.Reload()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestBrokenDownloadResumesAndIsThenCached(t *testing.T) {
	const content = "0123456789"
	var ranges []string
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if ranges = append(ranges, r.Header.Get("Range")); len(ranges) == 1 {
			w.Header().Set("Content-Length", "10")
			_, _ = w.Write([]byte(content[:4]))
			return
		}
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
	})
	for range 2 {
		path, err := download(t.Context(), profiles.Download{URL: url, SHA256: steps.Digest(content)})
		require.NoError(t, err)
		got, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, content, string(got))
	}
	assert.Equal(t, []string{"", "bytes=4-"}, ranges)
}

func TestWrongBytesAreRefusedWithoutShowingThePassword(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("other")) })
	_, err := download(t.Context(), profiles.Download{URL: strings.Replace(url, "//", "//me:secret@", 1), SHA256: steps.Digest("meant")})
	require.ErrorIs(t, err, errDigest)
	assert.NotContains(t, err.Error(), "secret")
}

func TestALocalDirectoryGoesBeforeAMirror(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(dir+"/here.rpm", nil, 0o600))
	locate := Locator(&catalog.Catalog{Mirrors: map[string]string{"https://vendor/": "https://mirror/"}}, dir)
	assert.Equal(t, dir+"/here.rpm", locate(profiles.Download{Name: "here.rpm", URL: "https://vendor/here.rpm"}))
	assert.Equal(t, "https://mirror/there.rpm", locate(profiles.Download{Name: "there.rpm", URL: "https://vendor/there.rpm"}))
	assert.Equal(t, "git+https://mirror/a.git#v1", locate(profiles.Download{Name: "here.rpm", URL: "git+https://vendor/a.git#v1"}))
}
