// Package probe learns what a node is, in one round trip and with no tools installed.
package probe

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/facts"
	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/remote/shell"
	"github.com/hpcsetup/hpcsetup/steps"
)

//go:embed probe.sh
var functions string

// Run probes a node.
func Run(ctx context.Context, conn *remote.Conn) (facts.Node, error) {
	args := []string{steps.SSHDDropIn, profiles.DefaultAccount}
	for _, id := range steps.CandidateIDs {
		args = append(args, strconv.Itoa(id))
	}
	output, err := conn.Output(ctx, remote.JobFunctions+functions+shell.Line(`probe "$1"`, args...))
	if err != nil {
		return facts.Node{}, err
	}
	return parse(output)
}

func parse(output string) (facts.Node, error) {
	node := facts.Node{Tools: map[string]string{}, SSHD: facts.SSHD{Port: 22}}
	for line := range strings.Lines(output) {
		key, value, _ := strings.Cut(strings.TrimSpace(shell.Text(line)), " ")
		read(&node, key, value)
	}
	if node.OS == "" || node.Arch == "" || node.Hostname == "" {
		return node, errors.New("the probe's answer was incomplete; is this a Linux machine with /etc/os-release?")
	}
	return node, nil
}

// read takes in one fact. A word that is missing or malformed leaves its zero value.
func read(node *facts.Node, key, value string) {
	words := append(strings.Fields(value), "", "", "", "")
	number := func(i int) int {
		n, _ := strconv.Atoi(words[i])
		return max(n, 0)
	}
	switch key {
	case "os":
		node.OS = value
	case "arch":
		node.Arch = value
	case "cpus":
		node.CPUs = number(0)
	case "hostname":
		node.Hostname, node.FQDN = words[0], words[0]
		if strings.HasPrefix(words[1], words[0]+".") {
			node.FQDN = words[1]
		}
	case "connection":
		if address, err := netip.ParseAddr(words[2]); err == nil {
			node.SSHD.Address, node.SSHD.Port = address.Unmap(), number(3)
		}
	case "tool":
		node.Tools[words[0]] = strings.TrimPrefix(value, words[0]+" ")
	case "mpi":
		node.MPIBanner = value
	case "pci":
		addDevice(node, words[0], words[1], facts.Device{ID: strings.TrimPrefix(words[2], "0x"), Address: words[3]})
	case "driver":
		node.Driver = value
	case "nvcc":
		node.CUDAVersion = value
	case "pmi":
		node.PMI = append(node.PMI, value)
	case "holds":
		node.Holds = true
	case "port":
		node.Ports = append(node.Ports, facts.Port{Device: words[0], Number: number(1), Active: words[2] == "ACTIVE", Rate: dataRate(words[3], value)})
	case "link":
		if address, err := netip.ParsePrefix(words[1]); err == nil {
			node.Links = append(node.Links, facts.Link{Name: words[0], Address: address, Rate: float64(number(2)) * 1e6})
		}
	case "sshd":
		node.SSHD.Keywords = append(node.SSHD.Keywords, value)
	case "sshd-drop-ins":
		node.SSHD.DropIns = true
	case "sshd-managed":
		node.SSHD.Managed = true
	case "account":
		node.AccountUID = number(0)
	case "taken":
		node.TakenIDs = append(node.TakenIDs, number(0))
	case "job":
		node.Job = value
	}
}

// addDevice goes by class, as NVIDIA also makes switches and sound devices.
func addDevice(node *facts.Node, vendor, class string, device facts.Device) {
	switch fmt.Sprintf("%s %.6s", vendor, class) {
	case "0x10de 0x0300", "0x10de 0x0302":
		node.GPUs = append(node.GPUs, device)
	case "0x15b3 0x0200", "0x15b3 0x0207", "0x15b3 0x0c06":
		node.Adapters = append(node.Adapters, device)
	}
}

// dataRate takes the line coding off a rate such as "40 Gb/sec (4X QDR)". From EDR on, the kernel already has.
func dataRate(gigabits, description string) float64 {
	rate, _ := strconv.ParseFloat(gigabits, 64)
	switch description[strings.LastIndex(description, " ")+1:] {
	case "SDR)", "DDR)", "QDR)":
		rate *= 8.0 / 10
	case "FDR)":
		rate *= 64.0 / 66
	}
	return rate * 1e9
}
