package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hpcsetup/hpcsetup/steps/engine"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/ui/text"
)

func newPlan() *cobra.Command {
	var script bool
	var lines []string
	v := &visit{quiet: true, report: func(event.Summary) []string { return lines }}
	v.work = func(ctx context.Context, run *engine.Run) error {
		plan, err := run.Plan(ctx)
		if err != nil {
			return err
		}
		lines = text.Plan(plan, 0)
		if len(plan.Changes)+len(plan.Blockers) == 0 {
			lines = append(lines, "Nothing to change.")
		}
		if script {
			shell := run.Script()
			run.Emit(event.Script{Text: shell})
			lines = []string{"# " + strings.Join(lines, "\n# "), "", shell}
		}
		return nil
	}
	cmd := v.command(&cobra.Command{
		Use: "plan PROFILE", Short: "Show what apply would change, and what stands in its way",
		Example: "  hpcsetup plan alpha\n  hpcsetup plan alpha --script | less",
	})
	cmd.Flags().BoolVar(&script, "script", false, "print the exact shell")
	v.addBundle(cmd)
	return cmd
}
