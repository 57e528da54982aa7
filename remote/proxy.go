package remote

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/elazarl/goproxy"
)

// Proxy lends a node the workstation's route to the hosts of some URLs, and to wherever those redirect.
// It returns a proxy URL for use on the node, which holds a token for this one use, and the function that ends it.
func (c *Conn) Proxy(urls []string) (proxyURL string, stop func(), err error) {
	listener, err := c.listen()
	if err != nil {
		return "", nil, err
	}
	credentials := "hpcsetup:" + rand.Text()
	server := &http.Server{Handler: newProxy(credentials, urls), ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = server.Serve(listener) }()
	return fmt.Sprintf("http://%s@%s", credentials, listener.Addr()), func() { server.Close() }, nil
}

func newProxy(credentials string, urls []string) http.Handler {
	var allowed sync.Map
	for _, text := range urls {
		if u, err := url.Parse(text); err == nil {
			allowed.Store(origin(u), true)
		}
	}
	proxy := goproxy.NewProxyHttpServer()
	proxy.Tr = &http.Transport{Proxy: http.ProxyFromEnvironment, DisableCompression: true, IdleConnTimeout: time.Minute}
	proxy.Logger = log.New(io.Discard, "", 0)
	proxy.OnResponse().DoFunc(func(response *http.Response, _ *goproxy.ProxyCtx) *http.Response {
		if response != nil {
			if next, err := response.Location(); err == nil {
				allowed.Store(origin(next), true)
			}
		}
		return response
	})
	token := []byte("Basic " + base64.StdEncoding.EncodeToString([]byte(credentials)))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Proxy-Authorization")), token) != 1 {
			w.Header().Set("Proxy-Authenticate", `Basic realm="hpcsetup"`) // dnf waits to be asked
			http.Error(w, "this proxy needs its token", http.StatusProxyAuthRequired)
		} else if _, ok := allowed.Load(origin(r.URL)); !ok {
			http.Error(w, "not one of the plan's hosts", http.StatusForbidden)
		} else {
			proxy.ServeHTTP(w, r)
		}
	})
}

func origin(u *url.URL) string {
	if u.Port() != "" {
		return u.Host
	}
	return u.Host + map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
}
