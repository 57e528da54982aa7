package catalog

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var digits = regexp.MustCompile(`\d+`)

// Satisfies reports whether version meets every term of a constraint such as ">=6 <=13".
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

// numbers reads a version as vendors write it, such as 24.10-1.1.4.0, which is no pre-release.
func numbers(version string) []int {
	var parts []int
	for _, part := range digits.FindAllString(version, -1) {
		n, _ := strconv.Atoi(part)
		parts = append(parts, n)
	}
	return parts
}
