package validate

import (
	"slices"
	"sync"
)

func each[T any](items []T, work func(int, T)) {
	var all sync.WaitGroup
	for i, item := range items {
		all.Go(func() { work(i, item) })
	}
	all.Wait()
}

func collect[T, U any](items []T, of func(T) U) []U {
	all := make([]U, len(items))
	for i, item := range items {
		all[i] = of(item)
	}
	return all
}

func where[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func either[T any](holds bool, yes, no T) T {
	if holds {
		return yes
	}
	return no
}
