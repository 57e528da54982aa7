package remote

import (
	"sync"

	"golang.org/x/sync/semaphore"
)

// turns limits how many log in at once. Each that is dropped takes a turn away, or newcomers would starve it.
type turns struct {
	*semaphore.Weighted

	mu          sync.Mutex
	spare, owed int
}

func newTurns(count int) *turns {
	return &turns{Weighted: semaphore.NewWeighted(int64(count)), spare: count - 1}
}

func (t *turns) crowded() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.spare > 0 {
		t.spare, t.owed = t.spare-1, t.owed+1
	}
}

func (t *turns) release() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.owed > 0 {
		t.owed--
		return
	}
	t.Release(1)
}
