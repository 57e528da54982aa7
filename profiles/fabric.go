package profiles

import (
	"cmp"
	"fmt"
	"net/netip"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v4"
)

// Transports that a fabric may ask for.
const (
	Auto = "auto"
	RDMA = "rdma"
	TCP  = "tcp"
)

// Fabric says what the network between the nodes should deliver.
type Fabric struct {
	Transport string `yaml:"transport,omitempty"`
	Rate      string `yaml:"rate,omitempty"`
	Network   string `yaml:"network,omitempty"`
	// Rails are those that every compute node must have. Without them, they are worked out from what most nodes have.
	Rails      []Rail     `yaml:"rails,omitempty"`
	Thresholds Thresholds `yaml:"thresholds,omitempty,flow"`
	// OpenSM names the nodes that run a subnet manager. IPoIB is the subnet of the InfiniBand interfaces.
	OpenSM List   `yaml:"opensm,omitempty,flow"`
	IPoIB  string `yaml:"ipoib,omitempty"`
}

// Rail is one link of each node. Its short form is the value of At alone.
type Rail struct {
	// At is a subnet, or an adapter's PCI address, with /N for a port after its first. Devices' names differ from node to node.
	At   string `yaml:"at"`
	Rate string `yaml:"rate,omitempty"`
}

type longRail Rail

// UnmarshalYAML reads either form.
func (r *Rail) UnmarshalYAML(node *yaml.Node) error {
	if *r = (Rail{At: node.Value}); node.Kind == yaml.ScalarNode {
		return nil
	}
	return node.Decode((*longRail)(r))
}

// MarshalYAML writes the short form where it says everything.
func (r Rail) MarshalYAML() (any, error) {
	if r.Rate == "" {
		return r.At, nil
	}
	return longRail(r), nil
}

// Subnet returns the rail's, if it is given by one.
func (r Rail) Subnet() (netip.Prefix, bool) {
	subnet, err := netip.ParsePrefix(r.At)
	return subnet.Masked(), err == nil
}

var pciPort = regexp.MustCompile(`^[0-9a-f]{4,8}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7](/[2-9])?$`)

func (f Fabric) checkRails() error {
	for i, rail := range f.Rails {
		_, bySubnet := rail.Subnet()
		switch _, err := ParseRate(rail.Rate); {
		case err != nil:
			return err
		case !bySubnet && !pciPort.MatchString(rail.At):
			return fmt.Errorf("%q is not a rail; write a subnet, as in 10.1.0.0/16, or a PCI address, as in 0000:c1:00.0, with /2 for its second port", rail.At)
		case !bySubnet && f.Transport == TCP:
			return fmt.Errorf("over tcp a rail is a subnet, and %s is not", rail.At)
		case slices.ContainsFunc(f.Rails[:i], func(other Rail) bool { return other.At == rail.At }):
			return fmt.Errorf("%s is there twice; keep one", rail.At)
		}
	}
	return nil
}

// Thresholds decide what is slow.
type Thresholds struct {
	// Warn and Fail are in percent of what the link can carry, and Peers in percent of the median of like hardware.
	Warn  float64 `yaml:"warn,omitempty" json:"warn"`
	Fail  float64 `yaml:"fail,omitempty" json:"fail"`
	Peers float64 `yaml:"peers,omitempty" json:"peers"`
	// Latency is a multiple of that median.
	Latency float64 `yaml:"latency,omitempty" json:"latency"`
}

// OrDefaults fills in those that are not set.
func (t Thresholds) OrDefaults() Thresholds {
	return Thresholds{Warn: cmp.Or(t.Warn, 90), Fail: cmp.Or(t.Fail, 80), Peers: cmp.Or(t.Peers, 93), Latency: cmp.Or(t.Latency, 2.1)}
}

// check refuses 0.8 for 80%, under which everything would pass.
func (t Thresholds) check() error {
	t = t.OrDefaults()
	percent := func(value float64) bool { return value > 1 && value <= 100 }
	return cmp.Or(
		unless(percent(t.Warn) && percent(t.Fail) && percent(t.Peers), "warn, fail and peers are in percent, above 1 and up to 100; write 80 for 80%%"),
		unless(t.Latency > 1 && t.Latency <= 1000, "latency is a multiple of the median, above 1 and up to 1000, as in 2.1"),
	)
}
