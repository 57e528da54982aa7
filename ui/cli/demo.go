package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/hpcsetup/hpcsetup/remote/lab"
	"github.com/hpcsetup/hpcsetup/ui/wizard"
)

func newDemo() *cobra.Command {
	var yes bool
	var flags labFlags
	cmd := flags.add(&cobra.Command{
		Use: "demo", Short: "Start a lab, run the wizard on it, and remove it again", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !yes && !canConverse() {
				return usageError{errors.New("the wizard needs a terminal; without one, add --yes")}
			}
			return flags.demo(cmd.Context(), yes)
		},
	})
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "install without the wizard")
	return cmd
}

func (f *labFlags) demo(ctx context.Context, headless bool) error {
	dir, err := os.MkdirTemp("", "demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	l, err := lab.New(dir, say)
	if err != nil {
		return err
	}
	profile, err := f.up(ctx, l)
	if err != nil {
		return err
	}
	if headless {
		err = applyVisit(new(false)).run(ctx, profile.File)
	} else {
		err = runWizard(ctx, wizard.Options{Profile: profile, Fleeting: true}, false)
	}
	say("removing the lab")
	if failed := l.Down(context.WithoutCancel(ctx)); failed != nil {
		return fmt.Errorf("%w; finish with `hpcsetup lab down --dir %s`", failed, dir)
	}
	return err
}
