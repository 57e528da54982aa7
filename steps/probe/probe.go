// Package probe learns what a node is, in one round trip and with no tools installed.
package probe

import (
	"context"
	_ "embed"
	"errors"
	"math"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/facts"
	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/remote/shell"
	"github.com/hpcsetup/hpcsetup/steps"
)

var (
	//go:embed probe.sh
	system string
	//go:embed hardware.sh
	hardware string
	//go:embed site.sh
	site string

	functions = shell.Bare(remote.JobFunctions + system + hardware + site)
)

// Run probes a node, on which software goes under prefix.
func Run(ctx context.Context, conn *remote.Conn, prefix string) (facts.Node, error) {
	args := []string{steps.SSHDDropIn, prefix, profiles.DefaultAccount}
	for _, id := range steps.CandidateIDs {
		args = append(args, strconv.Itoa(id))
	}
	asked := time.Now()
	output, err := conn.Output(ctx, functions+"root=\n"+shell.Line(`probe "$1"`, args...))
	if err != nil {
		return facts.Node{}, err
	}
	node := parse(output)
	// The node read its clock at some time between the question and the answer.
	if clock := node.Site.Clock; !clock.IsZero() {
		node.Site.Skew = min(clock.Sub(asked), max(time.Until(clock), 0))
	}
	if node.OS == "" || node.Arch == "" || node.Hostname == "" {
		return node, errors.New("the probe's answer was incomplete; is this a Linux machine with /etc/os-release?")
	}
	if node.Ledger > steps.LedgerVersion {
		return node, profiles.TooNew("its /var/lib/hpcsetup", node.Ledger, steps.LedgerVersion)
	}
	return node, nil
}

func parse(output string) facts.Node {
	node := facts.Node{Tools: map[string]string{}, SSHD: facts.SSHD{Port: 22}}
	for line := range strings.Lines(output) {
		key, value, _ := strings.Cut(strings.TrimSpace(shell.Text(line)), " ")
		read(&node, key, value)
	}
	return node
}

// words are those of one fact. One that is missing or malformed reads as a zero value.
type words []string

func (w words) at(i int) string {
	if i < len(w) {
		return w[i]
	}
	return ""
}

func (w words) number(i int) int {
	n, _ := strconv.Atoi(w.at(i))
	return max(n, 0)
}

func (w words) decimal(i int) float64 {
	if n, _ := strconv.ParseFloat(w.at(i), 64); n > 0 && n < math.MaxInt32 {
		return n
	}
	return 0
}

func read(node *facts.Node, key, value string) {
	switch w := words(strings.Split(value, " ")); key {
	case "os":
		node.OS = value
	case "arch":
		node.Arch = value
	case "model":
		node.Model = value
	case "cpus":
		node.CPUs = w.number(0)
	case "hostname":
		node.Hostname, node.FQDN = w.at(0), w.at(0)
		if strings.HasPrefix(w.at(1), w.at(0)+".") {
			node.FQDN = w.at(1)
		}
	case "connection":
		if address, err := netip.ParseAddr(w.at(2)); err == nil {
			node.SSHD.Address, node.SSHD.Port = address.Unmap(), w.number(3)
		}
	case "tool":
		node.Tools[w.at(0)] = strings.TrimPrefix(value, w.at(0)+" ")
	case "mpi":
		node.MPIBanner = value
	case "nvcc":
		node.CUDAVersion = value
	case "ofed":
		node.OFEDVersion = value
	case "pmi":
		node.PMI = append(node.PMI, value)
	case "ledger":
		node.Ledger = w.number(0)
	case "holds":
		node.Holds = true
	case "drained":
		node.Drained = true
	case "link":
		if address, err := netip.ParsePrefix(w.at(1)); err == nil {
			node.Links = append(node.Links, facts.Link{Name: w.at(0), Address: address, Rate: float64(w.number(2)) * 1e6})
		}
	case "account":
		node.AccountUID = w.number(0)
	case "taken":
		node.TakenIDs = append(node.TakenIDs, w.number(0))
	case "job":
		node.Job = value
	default:
		readSite(node, key, w)
	}
}
