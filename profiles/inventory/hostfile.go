package inventory

import (
	"fmt"
	"net/netip"
	"regexp"
	"strings"
)

// slots matches what MPI launchers put after a name: slots=4, 4, or :4.
var slots = regexp.MustCompile(`(\s+[\w-]+\s*=\s*\S+|\s+\d{1,5})+$`)

var hydraSlots = regexp.MustCompile(`^([^:]+):\d+$`)

// parseHostfile takes a name, a range or a list with commas from each line. Two names with only a space between them could be one node's.
func parseHostfile(text string) (hosts []Host, err error) {
	var b budget
	for i, line := range strings.Split(text, "\n") {
		line, _, _ = strings.Cut(line, "#")
		line = hydraSlots.ReplaceAllString(slots.ReplaceAllString(strings.Trim(line, " \t,;\""), ""), "$1")
		names, err := b.expand(line)
		if err != nil {
			return nil, onLine(i, err)
		}
		if len(names) > 1 && !alike(names) && !strings.Contains(line, "[") {
			return nil, onLine(i, fmt.Errorf("%q could be several nodes, or one with more about it; put one name on each line", line))
		}
		hosts = append(hosts, named(names)...)
	}
	return hosts, nil
}

var digits = regexp.MustCompile(`\d+`)

// alike is true of names that differ only in their numbers.
func alike(names []string) bool {
	for _, name := range names {
		if _, err := netip.ParseAddr(name); err == nil || digits.ReplaceAllString(name, "0") != digits.ReplaceAllString(names[0], "0") {
			return false
		}
	}
	return true
}
