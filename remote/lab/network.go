package lab

import (
	"context"
	"net"
	"net/netip"
)

// makeNetworks makes the cluster's network, which has no route out, and the one that carries the bastion's port.
func (l *Lab) makeNetworks(ctx context.Context, hosts []string) (map[string]netip.Addr, error) {
	create := []string{"network", "create", "--disable-dns", "--label", dirLabel + "=" + l.Dir}
	if _, err := podman(ctx, append(create, "--internal", l.name())...); err != nil {
		return nil, err
	}
	if _, err := podman(ctx, append(create, l.name()+"-door")...); err != nil {
		return nil, err
	}
	out, err := podman(ctx, "network", "inspect", "--format", "{{(index .Subnets 0).Subnet}}", l.name())
	if err != nil {
		return nil, err
	}
	subnet, err := netip.ParsePrefix(out)
	if err != nil {
		return nil, err
	}
	addresses := map[string]netip.Addr{}
	address := subnet.Addr().Next() // the gateway's, had there been one
	for _, host := range hosts {
		address = address.Next()
		addresses[host] = address
	}
	return addresses, nil
}

func freePort(ctx context.Context) (int, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return int(netip.MustParseAddrPort(listener.Addr().String()).Port()), listener.Close()
}
