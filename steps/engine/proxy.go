package engine

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"time"

	"github.com/hpcsetup/hpcsetup/steps/store"
)

// openProxy sends every fetch through the site's proxy. A workstation that cannot reach it goes by way of the first node.
func (r *Run) openProxy(ctx context.Context) (err error) {
	if r.store.Proxy = r.proxy; r.profile.Proxy.URL == "" || r.proxy != nil || r.bundle != nil {
		return nil
	}
	var ask func(string) (string, error)
	if r.Operator != nil {
		ask = func(question string) (string, error) { return r.Operator.Secret(ctx, question) }
	}
	proxy, err := store.SiteProxy(r.profile, ask)
	if err != nil {
		return err
	}
	local := *proxy
	if conn, err := (&net.Dialer{Timeout: 2 * time.Second}).DialContext(ctx, "tcp", proxy.URL.Host); err == nil {
		conn.Close()
	} else {
		local.URL = &url.URL{Scheme: proxy.URL.Scheme, User: proxy.URL.User}
		var open context.Context
		open, r.closeProxy = context.WithCancel(context.WithoutCancel(ctx))
		if local.URL.Host, err = r.connected()[0].conn.Forward(open, proxy.URL.Host); err != nil {
			return fmt.Errorf("cannot reach the site's proxy: %w", err)
		}
	}
	r.proxy, r.store.Proxy = proxy, proxy
	return local.Use()
}
