//go:build bench

package wizard

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"charm.land/cvt"
	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/require"

	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/ui/live"
)

// BenchmarkKeyInLiveView times from a key to the screen that answers it, while 1,000 nodes each log 50 lines a second.
func BenchmarkKeyInLiveView(b *testing.B) {
	ctx, cancel := context.WithCancel(b.Context())
	s, names := &session{ctx: ctx, board: &live.Board{}, width: 160}, make([]string, 1000)
	for i := range names {
		names[i] = fmt.Sprintf("node%04d", i)
	}
	s.board.Reset(names)
	emit := event.Shed(s.board.Take)
	for _, name := range names {
		go func() {
			for i := 0; ctx.Err() == nil; i++ {
				emit(event.Log{Node: name, Line: "Unpacking a package"})
				emit(event.Percent{Node: name, Percent: i % 100})
				time.Sleep(20 * time.Millisecond)
			}
		}()
	}
	defer func(all []stage) { stages = all }(stages)
	stages = []stage{{open: func(*session) screen {
		return newInstall(s, func(context.Context) error { select {} })
	}}}
	keys, keyboard := io.Pipe()
	screen := cvt.NewSafeEmulator(160, 50)
	_, _ = screen.Write([]byte("\x1b[20h")) // a new line also returns, as on a terminal
	go func() { _, _ = io.Copy(io.Discard, screen) }()
	program := tea.NewProgram(newModel(s, cancel), tea.WithInput(keys), tea.WithOutput(screen), tea.WithWindowSize(160, 50), tea.WithContext(ctx))
	go func() { _, _ = program.Run() }()
	defer cancel()
	var waits []time.Duration
	for i := range 101 {
		began := time.Now()
		_, err := io.WriteString(keyboard, "\r")
		require.NoError(b, err)
		for strings.Contains(ansi.Strip(screen.Render()), "Log of") != (i%2 == 0) {
			require.Less(b, time.Since(began), 5*time.Second, screen.Render())
			time.Sleep(time.Millisecond)
		}
		waits = append(waits, time.Since(began))
	}
	slices.Sort(waits)
	fmt.Printf("RESULT a key in a busy live view: median %v, 95th percentile %v\n", waits[50].Round(time.Millisecond), waits[95].Round(time.Millisecond))
}
