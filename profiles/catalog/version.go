package catalog

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var digits = regexp.MustCompile(`\d+`)

// Covers reports whether a NAME or NAME@VERSION, whose version may be cut short, names the exact NAME@VERSION.
func Covers(pattern, exact string) bool {
	rest, ok := strings.CutPrefix(exact, pattern)
	return ok && (rest == "" || rest[0] == '@' || strings.Contains(pattern, "@") && (rest[0] == '.' || rest[0] == '-'))
}

// Satisfies reports whether version meets every term of a constraint such as ">=6 <=13 <>10.3".
// A bound is only as exact as it is written: 13.2 meets <=13.
func Satisfies(version, constraint string) bool {
	for term := range strings.FieldsSeq(constraint) {
		bound := strings.TrimLeft(term, "<>=")
		want, have := numbers(bound), numbers(version)
		order := slices.Compare(have[:min(len(have), len(want))], want)
		if !strings.Contains(strings.TrimSuffix(term, bound), []string{"<", "=", ">"}[order+1]) {
			return false
		}
	}
	return true
}

// Compare orders versions.
func Compare(a, b string) int { return slices.Compare(numbers(a), numbers(b)) }

// Forms returns the placeholders of a version: for 12.8.1, NAME is that, NAME.x is 12, NAME.x.y is 12.8 and NAME.x-y is 12-8.
func Forms(name, version string) map[string]string {
	parts := append(digits.FindAllString(version, 2), "0", "0")
	return map[string]string{name: version, name + ".x": parts[0], name + ".x.y": parts[0] + "." + parts[1], name + ".x-y": parts[0] + "-" + parts[1]}
}

// numbers reads a version as vendors write it, such as 24.10-1.1.4.0, which is no pre-release.
func numbers(version string) []int {
	var parts []int
	for _, part := range digits.FindAllString(version, -1) {
		n, _ := strconv.Atoi(part)
		parts = append(parts, n)
	}
	return parts
}
