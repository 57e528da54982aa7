// Package inventory reads lists of nodes in the forms that sites already keep them: hostfiles, CSV, Ansible's inventories and slurm.conf.
package inventory

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles/hostlist"
	"github.com/hpcsetup/hpcsetup/profiles/lists"
)

// Host is a node. Address, User and Port are set only where the file says how it is reached.
type Host struct{ Name, Address, User, Port string }

// Destination is the host as ssh takes it.
func (h Host) Destination() string {
	destination := cmp.Or(h.Address, h.Name)
	if h.Port != "" {
		destination = net.JoinHostPort(destination, h.Port)
	}
	return strings.TrimPrefix(h.User+"@"+destination, "@")
}

// Query says what to take from a file.
type Query struct {
	// Group is one of Ansible's or a partition of Slurm's, and Column a heading.
	Group, Column string
	// Include reads a file that slurm.conf names.
	Include func(path string) (string, error)
}

var (
	slurmLine = regexp.MustCompile(`(?im)^\s*(NodeName|ClusterName|SlurmctldHost|ControlMachine|PartitionName)\s*=`)
	iniLine   = regexp.MustCompile(`(?m)^\s*\[[\w.-]+(:\w+)?\]\s*([#;].*)?$|^[^#,]*\sansible_\w+=|^[\w.-]*\[\w+:\w+(:\d+)?\]`)
	yamlLine  = regexp.MustCompile(`(?m)^(\s+|[\w.-]+:.*\{\s*)(hosts|children):`)
	csvLine   = regexp.MustCompile(`(?m)^[^#\n]*([,;"]|\S\t+\S)`)
	login     = regexp.MustCompile(`^\w[\w.@-]{0,63}$`)

	errTooMany = fmt.Errorf("it names more than %d hosts", hostlist.Limit)
)

// Parse tells the form from the text, or failing that from the file's name.
func Parse(name, text string, q Query) ([]Host, error) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(text)
	parse, hasGroups := parseList, true
	switch name = strings.ToLower(name); {
	case strings.TrimSpace(text) == "":
		return nil, errors.New("it is empty")
	case strings.HasPrefix(text, "PK\x03\x04") || strings.ContainsRune(text, 0):
		return nil, errors.New("it is not text; save it as CSV or plain text, in UTF-8")
	case slurmLine.MatchString(text):
		parse = parseSlurm
	case yamlLine.MatchString(text) || strings.HasSuffix(name, ".yaml") || strings.HasSuffix(name, ".yml"):
		parse = parseYAML
	case iniLine.MatchString(text) && !strings.HasSuffix(name, ".csv"):
		parse = parseINI
	default:
		hasGroups = false
	}
	if q.Group != "" && !hasGroups || q.Column != "" && hasGroups {
		return nil, errors.New("group is for an Ansible inventory or slurm.conf, and column for CSV; this file is not that")
	}
	hosts, err := parse(text, q)
	if err != nil {
		return nil, err
	}
	return distinct(hosts)
}

// parseList takes a table only if it has a heading: a hostfile may have commas and tabs too.
func parseList(text string, q Query) ([]Host, error) {
	hosts, found, err := parseTable(text, q.Column)
	if found || err != nil {
		return hosts, err
	}
	if hosts, err = parseHostfile(text); err != nil && csvLine.MatchString(text) {
		return nil, fmt.Errorf("%w; if this is a table, head the nodes' column \"hostname\", or name its heading as column", err)
	}
	return hosts, err
}

func distinct(hosts []Host) ([]Host, error) {
	seen := map[string]bool{}
	for _, h := range hosts {
		port, err := strconv.ParseUint(cmp.Or(h.Port, "22"), 10, 16)
		switch {
		case h.Address != "" && !hostlist.Valid(h.Address):
			return nil, fmt.Errorf("%s is reached at %q, which is not a host name or an address", h.Name, h.Address)
		case h.User != "" && !login.MatchString(h.User):
			return nil, fmt.Errorf("%s is reached as %q, which is not a user name", h.Name, h.User)
		case err != nil || port == 0:
			return nil, fmt.Errorf("%s is reached on %q, which is not a port", h.Name, h.Port)
		}
	}
	hosts = slices.DeleteFunc(hosts, func(h Host) (twice bool) {
		twice, seen[h.Name] = seen[h.Name], true
		return twice
	})
	if len(hosts) == 0 {
		return nil, errors.New("it names no node")
	}
	return hosts, nil
}

// budget counts the hosts that a file's ranges come to.
type budget int

func (b *budget) expand(list string) ([]string, error) {
	names, err := hostlist.Expand(list)
	if *b += budget(len(names)); *b > 10*hostlist.Limit { // groups may list a host again
		return nil, errTooMany
	}
	return names, err
}

func named(names []string) []Host {
	return lists.Collect(names, func(name string) Host { return Host{Name: name} })
}

func onLine(index int, err error) error { return fmt.Errorf("line %d: %w", index+1, err) }

func noSuch[T any](kind, name string, all map[string]T) error {
	return fmt.Errorf("it has no %s %q; it has: %s", kind, name, cmp.Or(strings.Join(slices.Sorted(maps.Keys(all)), ", "), "none"))
}
