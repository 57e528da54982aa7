package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/hpcsetup/hpcsetup/steps/engine"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/ui/text"
	"github.com/hpcsetup/hpcsetup/ui/wizard"
)

func newRemove() *cobra.Command {
	var yes bool
	v := &visit{resumable: true, report: func(summary event.Summary) []string {
		return append(text.Problems(summary, 0), text.Removed(summary))
	}}
	v.work = func(ctx context.Context, run *engine.Run) error {
		if plan := run.PlanRemoval(ctx); len(plan.Changes) > 0 && !yes && !(terminal{func() {}}).confirm(ctx, nil, "Remove all this?") {
			return wizard.ErrDeclined
		}
		return run.Remove(ctx)
	}
	cmd := v.command(&cobra.Command{
		Use: "remove PROFILE", Short: "Take out what hpcsetup put in, and only that",
		Long: `Take out what hpcsetup put in, and only that.

Each node's own ledger says what that is, so earlier versions go too. The profile and its lock stay.`,
		Example: "  hpcsetup remove alpha\n  hpcsetup remove alpha --nodes gpu03 --yes",
		RunE: func(cmd *cobra.Command, args []string) error {
			if !yes && (v.json || !canPrompt()) {
				return usageError{errors.New("nobody is here to confirm what would be removed; add --yes")}
			}
			return v.run(cmd.Context(), args[0])
		},
	})
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask to confirm")
	cmd.Flags().BoolVar(&v.Force, "force", false, "remove software even where users are at work")
	return cmd
}
