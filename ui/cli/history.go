package cli

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/hpcsetup/hpcsetup/profiles/hostlist"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/history"
	"github.com/hpcsetup/hpcsetup/ui/plain"
	"github.com/hpcsetup/hpcsetup/ui/text"
)

func newHistory() *cobra.Command {
	var nodes string
	cmd := &cobra.Command{
		Use: "history [RUN]", Short: "List past applies, removals and validations, or show one with its nodes' logs", Args: cobra.MaximumNArgs(1),
		Example: "  hpcsetup history\n  hpcsetup history last --nodes gpu03",
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return history.IDs(), cobra.ShellCompDirectiveKeepOrder
		},
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return listHistory()
			}
			if ids := history.IDs(); args[0] == "last" && len(ids) > 0 {
				args[0] = ids[0]
			}
			return showHistory(args[0], nodes)
		},
	}
	cmd.Flags().StringVar(&nodes, "nodes", "", "only these nodes' logs, as in `gpu[01-04]`")
	return cmd
}

func listHistory() error {
	table := text.Table{Headings: []string{"run", "command", "profile", "outcome"}}
	for _, id := range history.IDs() {
		run, err := history.Load(id, false)
		if err != nil {
			table.Add(id, "", "", err.Error())
		} else {
			table.Add(id, run.Command, run.Profile, outcome(run.Summary))
		}
	}
	if len(table.Rows) == 0 {
		say("No run has been kept yet.")
		return nil
	}
	plain.Print(os.Stdout, table.Lines()...)
	return nil
}

func outcome(summary *event.Summary) string {
	if summary == nil {
		return "did not end"
	}
	ok, changed := 0, 0
	for _, result := range summary.Nodes {
		if changed += result.Changed; result.Status == event.OK {
			ok++
		}
	}
	return fmt.Sprintf("%d of %d ok, %s, %s", ok, len(summary.Nodes), text.Count(changed, "step"), text.Duration(time.Duration(summary.Seconds*float64(time.Second))))
}

func showHistory(id, nodes string) error {
	wanted, err := hostlist.Expand(nodes)
	if err != nil {
		return usageError{fmt.Errorf("--nodes: %w", err)}
	}
	run, err := history.Load(id, true)
	if err != nil {
		return err
	}
	var lines []string
	for _, log := range run.Logs {
		if len(wanted) == 0 || slices.Contains(wanted, log.Node) {
			lines = append(lines, text.Faint.Render(log.Node+":")+" "+log.Line)
		}
	}
	lines = append(lines, "", fmt.Sprintf("%s %s, at %s: %s", run.Command, run.Profile, run.Started.Local().Format(time.DateTime), outcome(run.Summary)))
	if run.Summary != nil {
		run.Summary.Order = slices.Sorted(maps.Keys(run.Summary.Nodes))
		lines = append(lines, text.Verdict(*run.Summary, 0)...)
	}
	plain.Print(os.Stdout, lines...)
	return nil
}
