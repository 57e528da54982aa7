package inventory

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	slurmSetting = regexp.MustCompile(`(\w+)\s*=\s*("[^"]*"|\S*)`)
	slurmInclude = regexp.MustCompile(`(?i)^\s*include\s+(\S.*?)\s*$`)
	slurmComment = regexp.MustCompile(`#.*`)
)

type slurmConf struct {
	budget
	Query
	hosts []Host
	// sets holds the nodes of each partition and NodeSet, and defaults what the last DEFAULT lines said.
	partitions, sets, defaults map[string]string
	includes                   int
}

func parseSlurm(text string, q Query) ([]Host, error) {
	c := &slurmConf{Query: q, partitions: map[string]string{}, sets: map[string]string{}, defaults: map[string]string{}}
	if err := c.read(text); err != nil || q.Group == "" {
		return c.hosts, err
	}
	list, ok := c.partitions[q.Group]
	if !ok {
		return nil, noSuch("partition", q.Group, c.partitions)
	}
	if strings.EqualFold(list, "all") {
		return c.hosts, nil
	}
	members := map[string]bool{}
	names, err := c.expand(list)
	for _, name := range names {
		set, isSet := c.sets[name]
		if isSet && set == "" {
			return nil, fmt.Errorf("the NodeSet %s goes by features; list the nodes in the profile", name)
		}
		more, failed := c.expand(set)
		for _, member := range append(more, name) {
			members[member] = true
		}
		err = errors.Join(err, failed)
	}
	return slices.DeleteFunc(c.hosts, func(h Host) bool { return !members[h.Name] }), err
}

func (c *slurmConf) read(text string) error {
	var whole strings.Builder
	for i, line := range strings.Split(text, "\n") {
		line, continued := strings.CutSuffix(strings.TrimSpace(slurmComment.ReplaceAllString(line, "")), `\`)
		if whole.WriteString(line); continued {
			continue
		}
		if err := c.readLine(whole.String()); err != nil {
			return onLine(i, err)
		}
		whole.Reset()
	}
	return c.readLine(whole.String())
}

func (c *slurmConf) readLine(line string) error {
	if file := slurmInclude.FindStringSubmatch(line); file != nil {
		if c.includes++; c.includes > 100 {
			return errors.New("it includes itself, or over 100 files")
		}
		text, err := c.Include(file[1])
		if err == nil {
			err = c.read(text)
		}
		if err != nil && c.includes <= 100 {
			return fmt.Errorf("the included %s: %w", file[1], err)
		}
		return err
	}
	set := map[string]string{}
	for _, match := range slurmSetting.FindAllStringSubmatch(line, -1) {
		set[strings.ToLower(match[1])] = strings.Trim(match[2], `"`)
	}
	inherit := func(key string) string {
		if value, ok := set[key]; ok {
			return value
		}
		return c.defaults[key]
	}
	stray := strings.TrimSpace(slurmSetting.ReplaceAllString(line, ""))
	switch name, isNodes := set["nodename"]; {
	case isNodes && (name == "" || stray != "" || strings.Contains(name, "=")):
		return errors.New("write the nodes as in NodeName=gpu[01-16] CPUs=64, with no space in a value")
	case strings.EqualFold(name, "default"):
		c.defaults["state"] = inherit("state")
	case strings.EqualFold(set["partitionname"], "default"):
		c.defaults["nodes"] = inherit("nodes")
	case set["partitionname"] != "":
		c.partitions[set["partitionname"]] = inherit("nodes")
	case set["nodeset"] != "":
		c.sets[set["nodeset"]] = set["nodes"]
	case set["nodename"] != "" && !strings.EqualFold(inherit("state"), "future"):
		return c.addNodes(set["nodename"], set["nodehostname"])
	}
	return nil
}

// addNodes leaves NodeAddr aside, which is for Slurm's own traffic.
func (c *slurmConf) addNodes(list, hostnames string) error {
	names, err := c.expand(list)
	if err != nil {
		return err
	}
	reached, err := c.expand(hostnames)
	if err == nil && len(reached) > 0 && len(reached) != len(names) {
		err = fmt.Errorf("NodeName has %d names, and NodeHostname %d", len(names), len(reached))
	}
	if err != nil {
		return err
	}
	hosts := named(names)
	for i, hostname := range reached {
		hosts[i].Address = hostname
	}
	c.hosts = append(c.hosts, hosts...)
	return nil
}
