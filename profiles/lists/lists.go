// Package lists has what the standard slices package lacks.
package lists

import "slices"

// Where returns the items that keep is true of, in a new list.
func Where[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// First returns the first item that such is true of, or else the zero value.
func First[T any](items []T, such func(T) bool) (item T, found bool) {
	if i := slices.IndexFunc(items, such); i >= 0 {
		return items[i], true
	}
	return item, false
}

// Collect returns something of each item.
func Collect[T, U any](items []T, of func(T) U) []U {
	all := make([]U, len(items))
	for i, item := range items {
		all[i] = of(item)
	}
	return all
}

// Set says of any value whether it is among the items.
func Set[T comparable](items []T) map[T]bool {
	has := make(map[T]bool, len(items))
	for _, item := range items {
		has[item] = true
	}
	return has
}
