package event

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestShedLeavesOutOnlyLogsAndCountsThem(t *testing.T) {
	entered, resume := make(chan Event, 100), make(chan struct{})
	sink := Shed(func(e Event) {
		entered <- e
		<-resume
	})
	var blocked sync.WaitGroup
	for i := range mostWaiting {
		blocked.Go(func() { sink(Log{fmt.Sprint("n", i), "kept"}) })
		<-entered
	}
	for range 3 {
		sink(Log{"late", "lost"})
	}
	blocked.Go(func() { sink(Step{Node: "late"}) })
	assert.Equal(t, Step{Node: "late"}, <-entered)
	close(resume)
	blocked.Wait()
	sink(Installed{Node: "late"})
	assert.Equal(t, Log{"late", "(3 lines are only in the node's own log)"}, <-entered)
	assert.Equal(t, Installed{Node: "late"}, <-entered)
}
