package validate

import (
	"sync"
)

func each[T any](items []T, work func(int, T)) {
	var all sync.WaitGroup
	for i, item := range items {
		all.Go(func() { work(i, item) })
	}
	all.Wait()
}

func either[T any](holds bool, yes, no T) T {
	if holds {
		return yes
	}
	return no
}
