// Package hostlist reads and writes host ranges such as gpu[01-16,20].
package hostlist

import (
	"fmt"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// Limit is the most hosts that one list may name.
const Limit = 100_000

var (
	errTooMany = fmt.Errorf("more than %d hosts; narrow the range", Limit)
	hostName   = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]{0,252}$`)
	interval   = regexp.MustCompile(`^(\d{1,9})(?:\s*-\s*(\d{1,9}))?$`)
)

// Expand returns the hosts that the lists name, in order, each once.
// Ranges within a list are separated by commas or white space.
func Expand(lists ...string) ([]string, error) {
	var hosts []string
	seen := map[string]bool{}
	room := Limit
	for _, pattern := range split(strings.Join(lists, " ")) {
		names, err := expand(pattern, room)
		if err != nil {
			return nil, fmt.Errorf("%q: %w", pattern, err)
		}
		room -= len(names)
		for _, name := range names {
			if !Valid(name) {
				return nil, fmt.Errorf("%q is not a host name; use letters, digits, '.', '-' and '_'", name)
			}
			if !seen[name] {
				seen[name] = true
				hosts = append(hosts, name)
			}
		}
	}
	return hosts, nil
}

// Valid reports whether name is a host name or an address, and so cannot be taken for an option or for shell.
func Valid(name string) bool {
	address, err := netip.ParseAddr(name)
	return hostName.MatchString(name) || err == nil && address.Zone() == ""
}

func split(list string) []string {
	inRange := false
	return strings.FieldsFunc(list, func(r rune) bool {
		inRange = r == '[' || inRange && r != ']'
		return !inRange && (r == ',' || unicode.IsSpace(r))
	})
}

func expand(pattern string, room int) ([]string, error) {
	if len(pattern) > 1<<20 || strings.Count(pattern, "[") > 8 {
		return nil, fmt.Errorf("the range is too long; split it into several")
	}
	prefix, rest, ranged := strings.Cut(pattern, "[")
	if !ranged {
		if room < 1 {
			return nil, errTooMany
		}
		if !Valid("x" + strings.ReplaceAll(pattern, ":", "")) {
			return nil, fmt.Errorf("not a host name; use letters, digits, '.', '-' and '_', and ranges as in gpu[01-16,20]")
		}
		return []string{pattern}, nil
	}
	body, rest, closed := strings.Cut(rest, "]")
	if !closed {
		return nil, fmt.Errorf("the '[' is never closed; write it as in gpu[01-16,20]")
	}
	if len(prefix) > 253 {
		return nil, fmt.Errorf("a host name has at most 253 characters")
	}
	suffixes, err := expand(rest, room)
	if err != nil {
		return nil, err
	}
	var names []string
	for part := range strings.SplitSeq(body, ",") {
		bounds := interval.FindStringSubmatch(strings.TrimSpace(part))
		if bounds == nil {
			return nil, fmt.Errorf("%q is not a number or a range of numbers; write it as in gpu[01-16,20]", part)
		}
		first, _ := strconv.Atoi(bounds[1])
		last := first
		if bounds[2] != "" {
			last, _ = strconv.Atoi(bounds[2])
		}
		if last < first {
			return nil, fmt.Errorf("%s runs backwards; write %s-%s", part, bounds[2], bounds[1])
		}
		if len(names)+(last-first+1)*len(suffixes) > room {
			return nil, errTooMany
		}
		for n := first; n <= last; n++ {
			for _, suffix := range suffixes {
				names = append(names, prefix+pad(n, len(bounds[1]))+suffix)
			}
		}
	}
	return names, nil
}

func pad(n, width int) string { return fmt.Sprintf("%0*d", width, n) }
