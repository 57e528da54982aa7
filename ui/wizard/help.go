package wizard

import (
	"slices"

	"charm.land/bubbles/v2/key"

	"github.com/hpcsetup/hpcsetup/ui/text"
)

// helpOn explains each place in the trail.
var helpOn = map[string]string{
	"Nodes": "Name the nodes as you would to ssh: if `ssh gpu01` works, so does this. A range is written gpu[01-16,20]. " +
		"A path takes them from a hostfile, CSV, an Ansible inventory or slurm.conf, and #NAME after it picks a group, partition or column. " +
		"The head fetches and builds for the others, and is where users compile.",
	"OS":   "hpcsetup does not image machines. The system that you confirm decides which versions are offered, and a node that runs another is left alone.",
	"CUDA": offersHelp + " The GPU driver that fits comes with it.",
	"OFED": offersHelp + " Inbox is the distribution's own RDMA stack. DOCA and MLNX_OFED are NVIDIA's, and replace kernel modules, which takes a reboot.",
	"MPI":  offersHelp + " Its osu_bw gives the verdict.",
	"sshd": "A change is checked, tried on one node, and kept only once a new login has become root there. Each node undoes it by itself otherwise, also after a boot. " +
		"Users get trust between these nodes only, and root never does.",
	"Review": "Nothing has been changed yet. This is every change, download and reboot. `hpcsetup plan NAME --script` shows the exact shell.",
	"Install": "Nodes go at their own pace, and one that fails stops alone. Ctrl-C starts nothing new; jobs that have begun run to their end, and the next apply carries on. " +
		"In the grid, · waits, ▂▄▆ works, ✓ is done, ! is held back and ✗ has failed.",
}

const offersHelp = "The first entry is recommended, and one marked ✗ says why it does not fit. " +
	"real, stand-in and rendered say how far an entry has been tried: installed and run, installed from a mock-up, or only written as shell. " +
	"A size of ? is not known beforehand; the review has that of all packages, before anything is changed."

func newHelp(trail string, keys []key.Binding) screen {
	p := newPage(key.NewBinding(key.WithKeys("enter", "?", "q"), key.WithHelp("enter", "close")), func(width int) []string {
		lines := slices.Concat([]string{text.Bold.Render("Help: " + trail), ""}, text.Hang("", helpOn[trail], min(width, 100)), []string{""})
		for _, binding := range append(keys, hint("?", "this help; f1 also works while you type"), hint("ctrl+c", "quit; answers that are not saved are kept as a draft")) {
			if binding.Enabled() {
				lines = append(lines, "  "+text.Pad(text.Accent.Render(binding.Help().Key), 12)+binding.Help().Desc)
			}
		}
		return lines
	})
	p.refuse = "close"
	return p
}
