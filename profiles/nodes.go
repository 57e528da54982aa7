package profiles

import (
	"cmp"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hpcsetup/hpcsetup/profiles/hostlist"
	"github.com/hpcsetup/hpcsetup/profiles/inventory"
)

// Nodes names the machines, as the operator would name them to ssh.
type Nodes struct {
	Head    string `yaml:"head,omitempty"`
	Compute List   `yaml:"compute,omitempty"`
	// From is a file that lists the compute nodes. Group or Column picks them from it.
	From   string `yaml:"from,omitempty"`
	Group  string `yaml:"group,omitempty"`
	Column string `yaml:"column,omitempty"`

	// listed is what From holds, and routes how it says that hosts are reached.
	listed []string
	routes map[string]string
}

// Read takes the compute nodes from the file, if there is one.
func (n *Nodes) Read() error {
	if n.listed, n.routes = nil, map[string]string{}; n.From == "" {
		return nil
	}
	text, err := readText(n.From)
	if err != nil {
		return err
	}
	query := inventory.Query{Group: n.Group, Column: n.Column, Include: func(path string) (string, error) {
		return readText(LocalPath(filepath.Dir(n.From), path))
	}}
	hosts, err := inventory.Parse(n.From, text, query)
	if err != nil {
		return &Error{File: n.From, Message: err.Error()}
	}
	for _, host := range hosts {
		n.listed = append(n.listed, host.Name)
	}
	if n.Group != "" { // the head is often in another
		query.Group = "all"
		others, _ := inventory.Parse(n.From, text, query)
		hosts = append(others, hosts...)
	}
	for _, host := range hosts {
		n.routes[host.Name] = host.Destination()
	}
	return nil
}

func readText(file string) (string, error) {
	raw, err := ReadFile(file)
	if err != nil {
		return "", err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	return string(text), err
}

func (n *Nodes) lists() []string { return slices.Concat(n.Compute, n.listed) }

// HasNodes is false of a preset.
func (p *Profile) HasNodes() bool { return len(p.Nodes.lists()) > 0 }

// Destination is what ssh reaches a node by.
func (p *Profile) Destination(name string) string { return cmp.Or(p.Nodes.routes[name], name) }

// Compute returns the compute nodes of a checked profile.
func (p *Profile) Compute() []string {
	hosts, _ := hostlist.Expand(p.Nodes.lists()...)
	return hosts
}

// Hosts returns every node of a checked profile, the head first. Without a head, the first compute node serves.
func (p *Profile) Hosts() []string {
	compute := p.Compute()
	head := cmp.Or(p.Nodes.Head, compute[0])
	return append([]string{head}, slices.DeleteFunc(compute, func(host string) bool { return host == head })...)
}
