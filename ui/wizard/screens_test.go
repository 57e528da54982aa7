package wizard

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/adrg/xdg"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/exp/golden"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/profiles/facts"
	"github.com/hpcsetup/hpcsetup/profiles/resolve"
	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/ui/live"
)

func gpuNames(count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprintf("gpu%0*d", len(fmt.Sprint(count)), i+1))
	}
	return names
}

// madeUp is a session that has found 16 nodes with H100s and InfiniBand.
func madeUp(t *testing.T) *session {
	known, err := catalog.Load()
	require.NoError(t, err)
	s := &session{ctx: t.Context(), board: &live.Board{}, width: 80}
	s.Profile = &profiles.Profile{Version: 1, Nodes: profiles.Nodes{Compute: profiles.List{"gpu[01-16]"}}, SSH: profiles.SSH{Config: "testdata/ssh_config"}}
	s.fill()
	s.found.names = gpuNames(16)
	for _, name := range s.found.names {
		s.found.nodes = append(s.found.nodes, facts.Node{
			Hostname: name, OS: "rocky@9.8", Arch: "x86_64", CPUs: 64, Kernel: facts.Kernel{Running: "5.14.0-687.el9.x86_64"},
			GPUs: []facts.Device{{ID: "2330"}}, Adapters: []facts.Device{{ID: "1021", Address: "0000:18:00.0"}},
			Ports: []facts.Port{{Device: "mlx5_0", Number: 1, Address: "0000:18:00.0", State: "ACTIVE", Layer: "InfiniBand", Rate: 400e9}},
		})
	}
	s.found.computing, s.found.resolver = s.found.nodes, func() (resolve.Resolver, error) {
		return resolve.Resolver{Catalog: known, Profile: s.Profile, Lock: &profiles.Lock{}, Nodes: s.found.nodes, Conda: true}, nil
	}
	s.plan = planFor(s.found.names)
	return s
}

func planFor(names []string) event.Plan {
	plan := event.Plan{
		Stack:     []string{"Rocky Linux 9.8", "CUDA 12.9", "Open MPI 5.0.10"},
		Artifacts: []event.Artifact{{Nodes: names, Title: "packages", Builder: names[0], Files: make([]string, 212), Bytes: 3e9}},
		Notes:     []event.Blocker{{Nodes: names[1:2], Reason: "its clock is 9m behind this workstation's"}},
	}
	for _, step := range []string{"names", "account", "cuda", "mpi", "sshd"} {
		plan.Changes = append(plan.Changes, event.Change{Nodes: names, Step: step, Title: "set up " + step})
	}
	return plan
}

// underWay is an install some way in, where every seventh node from the fifth has failed alike.
func underWay(s *session, count int) *install {
	names := gpuNames(count)
	s.board.Reset(names)
	s.board.Take(planFor(names))
	s.board.Take(event.Phase{Text: "installing"})
	s.board.Nodes(0, 80, 24)
	time.Sleep(40 * time.Second)
	for i, name := range names {
		s.board.Take(event.Step{Node: name, Step: "names", Done: true})
		s.board.Take(event.Log{Node: name, Line: "Installing : cuda-toolkit-12-9"})
		s.board.Take(event.Transfer{Node: name, Artifact: "packages", From: names[0], Bytes: 3e9 * int64(count-i) / int64(count), Total: 3e9})
		if i%7 == 4 && i < 30 {
			s.board.Take(event.Installed{Node: name, Status: event.Failed, Reason: "/usr has too little room; it needs about 12001 MB free"})
		} else if i < count/4 {
			s.board.Take(event.Installed{Node: name, Status: event.OK})
		}
	}
	return newInstall(s, nil)
}

func verdict(s *session) screen {
	i, summary := underWay(s, 4), event.Summary{Nodes: map[string]event.Result{}, Order: gpuNames(4), Seconds: 312}
	summary.Verdict = &event.Verdict{Accepted: 3, Of: 4, MPI: "Open MPI 5.0.10", Transport: "RDMA", MedianMBps: 48400, CeilingMBps: 50000}
	for _, name := range summary.Order {
		result := event.Result{Status: event.OK, Changed: 5, SendMBps: 48400}
		if name == "gpu3" {
			result = event.Result{Status: event.Slow, Changed: 5, SendMBps: 24100, Reason: "slow when sending, with every partner: 24,100 MB/s"}
		}
		summary.Nodes[name] = result
		s.board.Take(event.Pair{Sender: name, Receiver: name, MBps: result.SendMBps})
	}
	for size := 1; size <= 4<<20; size *= 2 {
		s.board.Take(event.Row{Sender: "gpu1", Receiver: "gpu2", Size: size, MBps: 48400 * float64(size) / float64(size+9000)})
	}
	summary.Verdict.Notes = []string{"GPU buffers were not tested: osu_bw was built without CUDA."}
	s.outcome, i.tab = &Outcome{Summary: summary, Replay: "hpcsetup apply alpha"}, fabricTab
	s.board.Take(summary)
	return i
}

// asked returns the prompt that a question of the engine's puts up.
func asked(question func(context.Context, operator)) func(*session) screen {
	return func(s *session) (shown screen) {
		ctx, cancel := context.WithCancel(s.ctx)
		defer cancel()
		question(ctx, operator{func(_ context.Context, prompt screen) { shown = prompt; cancel() }})
		return shown
	}
}

var screens = map[string]struct {
	trail string
	open  func(*session) screen
	keys  string
}{
	"start": {trail: "Nodes", open: func(s *session) screen { s.Profile = nil; return openStart(s) }},
	"nodes": {trail: "Nodes", open: openNodes},
	"help":  {trail: "OS", open: openOS, keys: "?"},
	"unreachable": {trail: "Nodes", open: func(s *session) screen {
		w := openProbe(s).(*work)
		w.err = errors.New("gpu[01-16]  unreachable: jump host gate: cannot connect to port 22: connection refused; check its name and port, and that it is up")
		return w
	}},
	"host keys": {trail: "Nodes", open: asked(func(ctx context.Context, o operator) {
		o.Trust(ctx, []*remote.UnknownHostKey{{Host: "gpu01", Type: "ssh-ed25519", Fingerprint: "SHA256:" + strings.Repeat("x", 43), File: "~/.ssh/known_hosts"}})
	})},
	"password": {trail: "Nodes", keys: "a?b", open: asked(func(ctx context.Context, o operator) { _, _ = o.Secret(ctx, "sudo password for ops@gpu01") })},
	"reboots":  {trail: "Install", open: asked(func(ctx context.Context, o operator) { o.MayReboot(ctx, gpuNames(16)) })},
	"downloads": {trail: "Install", open: asked(func(ctx context.Context, o operator) {
		o.Accept(ctx, []event.Unverified{{URL: "https://example.org/hdf5.tar.gz", SHA256: strings.Repeat("0", 64)}})
	})},
	"os":             {trail: "OS", open: openOS},
	"cuda":           {trail: "CUDA", open: openComponent("cuda", "Which CUDA?")},
	"ofed":           {trail: "OFED", open: openComponent("ofed", "Which RDMA stack (OFED)?")},
	"rails":          {trail: "OFED", open: openRails},
	"mpi":            {trail: "MPI", open: openComponent("mpi", "Which MPI?")},
	"options":        {trail: "MPI", open: openOptions},
	"sshd":           {trail: "sshd", open: openAccess},
	"review":         {trail: "Review", open: openReview},
	"offline review": {trail: "Review", open: func(s *session) screen { s.offline, s.Profile.SSH.Config = true, ""; return openReview(s) }},
	"2 nodes":        {trail: "Install", open: func(s *session) screen { return underWay(s, 2) }},
	"64 nodes":       {trail: "Install", open: func(s *session) screen { return underWay(s, 64) }},
	"1000 nodes":     {trail: "Install", open: func(s *session) screen { return underWay(s, 1000) }},
	"filter":         {trail: "Install", open: func(s *session) screen { return underWay(s, 64) }, keys: "/failed"},
	"log":            {trail: "Install", open: func(s *session) screen { return underWay(s, 2) }, keys: "\r"},
	"verdict":        {trail: "Install", open: verdict},
}

func TestEveryScreenAtTwoSizes(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	xdg.Reload()
	for name, c := range screens {
		t.Run(name, func(t *testing.T) {
			var both string
			for _, size := range []tea.WindowSizeMsg{{Width: 80, Height: 24}, {Width: 120, Height: 36}} {
				synctest.Test(t, func(t *testing.T) {
					time.Sleep(time.Until(time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC))) // which systems have ended depends on the day
					m := newModel(madeUp(t), func() {})
					m.Update(size)
					m.at = slices.IndexFunc(stages, func(s stage) bool { return s.trail == c.trail })
					if m.screen = c.open(m.session); name != "verdict" && name != "unreachable" {
						m.screen.Init() // its commands, which would do the work, are not run
					}
					m.View()
					for _, key := range c.keys {
						m.Update(tea.KeyPressMsg{Code: key, Text: strings.TrimSpace(string(key))})
					}
					both += m.View().Content + "\n"
				})
			}
			if dir := os.Getenv("KEEP_SCREENS"); dir != "" { // in colour, to look at
				require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(both), 0o600))
			}
			lines := strings.Split(ansi.Strip(both), "\n")
			assert.Len(t, lines, 24+36+1)
			for i := range lines {
				lines[i] = strings.TrimRight(lines[i], " ")
			}
			golden.RequireEqual(t, strings.Join(lines, "\n"))
		})
	}
}
