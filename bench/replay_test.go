//go:build bench

package bench

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

// installedLab has the lab's stack on every node. Its hosts are copies of one that was installed, which saves 128 installs.
func installedLab(b *testing.B, flags ...string) *Lab {
	first := NewLab(b, 1, "--link-rate", "0")
	withPython := func(l *Lab) string {
		return Write(b, l.Profile(), strings.Replace(Read(b, l.Profile()), "stack:\n", "stack:\n  packages: [python3-apt]\n", 1))
	}
	Run(b, "apply", withPython(first), "--yes", "--no-validate", "--nodes", "head").Exits(0)
	var l *Lab
	flags = append(flags, "--image", first.Image(b, "head"))
	clock{}.time("lab up", func() { l = NewLab(b, *nodes, flags...) })
	Run(b, "apply", withPython(l), "--yes", "--no-validate").Exits(0)
	return l
}

func BenchmarkReplay(b *testing.B) {
	l, c := installedLab(b, "--link-rate", "0"), clock{}
	for range *rounds {
		c.time("no-change apply", func() { Run(b, "apply", l.Profile(), "--yes", "--no-validate").Exits(0) })
		c.time("check", func() { Run(b, "check", l.Profile()).Exits(0) })
		c.time("pdsh true", func() { pdsh(b, l) })
	}
	c.compare("no-change apply", "pdsh true")
	c.compare("check", "pdsh true")
	c.time("plan", func() { Run(b, "plan", l.Profile(), "--script").Exits(0) })
	c.time("the wizard's probe", func() {
		Open(b, l.Profile()).Expect("Compute nodes").Type(Enter, Enter, Enter, Enter, Enter).Expect("Which operating system?").Type(CtrlC).Exits(130)
	})
	c.time("bundle", func() { Run(b, "bundle", l.Profile(), "-o", l.Path("bundle")).Exits(0) })
	c.compare("check", "plan", "the wizard's probe", "bundle")

	peer := &ansible{lab: l, dir: b.TempDir()}
	peer.fetchMitogen(b)
	peer.copyEndState(b)
	peer.takeInventory(b)
	peer.run(b, "mitogen_free") // its marks and keys differ from ours; this also opens its connections
	replay := func(name, strategy string) {
		c.time(name, func() { require.NotRegexp(b, `changed=[1-9]`, peer.run(b, strategy)) })
		c.compare("no-change apply", name)
	}
	if replay("Ansible with Mitogen", "mitogen_free"); l.Nodes <= 32 { // it takes four times as long without
		replay("Ansible", "free")
	}
	c.time("remove", func() { Run(b, "remove", l.Profile(), "--yes").Exits(0) })
}

// BenchmarkOneMoreNode counts what is fetched or made again for it.
func BenchmarkOneMoreNode(b *testing.B) {
	l, c := NewLab(b, 2, "--link-rate", "0"), clock{}
	whole := Read(b, l.Profile())
	Run(b, "apply", Write(b, l.Profile(), strings.Replace(whole, "node[01-02]", "node01", 1)), "--yes", "--no-validate").Exits(0)
	require.NoError(b, os.WriteFile(l.Profile(), []byte(whole), 0o600))
	var result Result
	before := crossed(b, l)
	c.time("one more node", func() { result = Run(b, "apply", l.Profile(), "--yes", "--no-validate", "--json").Exits(0) })
	fmt.Printf("RESULT one more node: %d artifacts made, %.2f MB through the bastion\n", len(result.Events[event.Making]())/2, (crossed(b, l)-before)/1e6)
}
