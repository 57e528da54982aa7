package steps

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// LedgerVersion is the newest format of the state on nodes that this program reads, and the one it writes.
const LedgerVersion = 1

// ListRemovals is the script that prints what a node's ledger says is ours. It needs the Library.
func ListRemovals() string { return functions("remove") + "list_removals\n" }

// Removal is all that hpcsetup put on one node.
type Removal struct {
	// Steps take it out, and Titles say what they take.
	Steps  []Step
	Titles []string
	// Disrupts is true where programs that are running may lose their files.
	Disrupts bool
}

// Removal reads what ListRemovals printed. The node's answer only words the plan: its own ledger decides what goes.
func (t Target) Removal(listing string, othersStay bool) (r Removal) {
	items := map[string][]string{}
	for line := range strings.Lines(listing) {
		kind, name, _ := strings.Cut(shell.Text(line), " ")
		items[kind] = append(items[kind], name)
	}
	if len(items) == 0 {
		return r
	}
	for _, kind := range [][2]string{
		{"sshd", "take hpcsetup's settings out of %s, and reload sshd; undone unless a new login works"},
		{"service", "stop and disable %s"}, {"trust", "take the cluster's key and trust from %s"}, {"prefix", "delete %s"},
		{"block", "take hpcsetup's block out of %s"}, {"file", "delete, or restore, %s"}, {"package", "remove the packages %s"},
		{"account", "delete the account %s, with its home and processes"}, {"cache", "delete %s, hpcsetup's logs and its ledger"},
	} {
		if names := items[kind[0]]; names != nil {
			r.Titles = append(r.Titles, fmt.Sprintf(kind[1], strings.Join(names, ", ")))
		}
	}
	if items["script"] != nil {
		r.Titles = append(r.Titles, "leave as it is whatever the site's own scripts did")
	}
	for _, path := range items["sshd"] {
		if path == SSHDDropIn || path == sshdConfig {
			undo := Script{Do: functions("remove") + shell.Line("restore_file", path)}
			r.Steps = append(r.Steps, Step{Name: "sshd", Want: SSHD{Path: path, Edit: undo, Settings: lines("#"), Grace: t.Profile.SSHD.Grace()}})
		}
	}
	r.Steps = append(r.Steps, Step{Name: "removal", Want: Script{Do: functions("reboot", "remove") + shell.Set("others_stay", strings.TrimSuffix(strconv.FormatBool(othersStay), "false")) + "remove_all\n"}})
	r.Disrupts = items["prefix"] != nil || items["package"] != nil
	return r
}
