package hostlist

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var lastNumber = regexp.MustCompile(`^(.*?)(\d{1,9})(\D*)$`)

// Fold writes hosts as ranges that Expand reads back.
func Fold(hosts []string) string { return strings.Join(Ranges(hosts), ",") }

// Ranges returns one for each family of hosts.
func Ranges(hosts []string) []string {
	type family struct{ prefix, suffix string }
	var order []family
	numbers := map[family][]string{}
	for _, host := range hosts {
		f, number := family{prefix: host, suffix: "\x00"}, ""
		if parts := lastNumber.FindStringSubmatch(host); parts != nil && !strings.Contains(host, ":") {
			f, number = family{parts[1], parts[3]}, parts[2]
		}
		if numbers[f] == nil {
			order = append(order, f)
		}
		numbers[f] = append(numbers[f], number)
	}
	folded := make([]string, len(order))
	for i, f := range order {
		body := intervals(numbers[f])
		if strings.ContainsAny(body, "-,") {
			body = "[" + body + "]"
		}
		folded[i] = f.prefix + body + strings.TrimPrefix(f.suffix, "\x00")
	}
	return folded
}

func intervals(numbers []string) string {
	slices.SortFunc(numbers, func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
	numbers = slices.Compact(numbers)
	var parts []string
	for len(numbers) > 0 {
		part := numbers[0]
		first, _ := strconv.Atoi(part)
		run := 1
		for run < len(numbers) && numbers[run] == pad(first+run, len(part)) {
			run++
		}
		if run > 1 {
			part += "-" + numbers[run-1]
		}
		parts, numbers = append(parts, part), numbers[run:]
	}
	return strings.Join(parts, ",")
}
