package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/ui/plain"
	"github.com/hpcsetup/hpcsetup/ui/text"
	"github.com/hpcsetup/hpcsetup/ui/wizard"
)

func runWizardCommand(cmd *cobra.Command, args []string) (err error) {
	var options wizard.Options
	if len(args) == 1 {
		if options.Profile, err = profiles.Load(args[0]); err != nil {
			cmd.SuggestionsMinimumDistance = 2
			if commands := cmd.SuggestionsFor(args[0]); len(commands) > 0 {
				return fmt.Errorf("%w; or did you mean `hpcsetup %s`?", err, commands[0])
			}
			return err
		}
	}
	return runWizard(cmd.Context(), options, true)
}

// runWizard opens the full screen, and afterwards leaves the result on the ordinary one.
func runWizard(ctx context.Context, options wizard.Options, showReplay bool) error {
	if options.Accessible = accessible(); !canConverse() {
		return usageError{errors.New("the wizard needs a terminal; without one, use `hpcsetup apply PROFILE --yes` or `hpcsetup demo --yes`")}
	}
	outcome, err := wizard.Run(ctx, options)
	if outcome == nil {
		return err
	}
	if outcome.Summary.Nodes == nil {
		plain.Print(os.Stdout, "Saved. When the cluster is in reach: "+text.Accent.Render(outcome.Replay))
		return err
	}
	plain.Print(os.Stdout, applyReport(outcome.Summary)...)
	if showReplay {
		plain.Print(os.Stdout, "Replay: "+text.Accent.Render(outcome.Replay))
	} else if options.Replay && errors.Is(err, context.Canceled) {
		plain.Print(os.Stdout, resumeLine())
	}
	return cmp.Or(err, verdictOf(outcome.Summary))
}
