package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hpcsetup/hpcsetup/steps/engine"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/ui/text"
)

func newCheck() *cobra.Command {
	var quiet bool
	v := &visit{
		quiet: true,
		work:  func(ctx context.Context, run *engine.Run) error { return run.Check(ctx) },
		report: func(summary event.Summary) []string {
			if quiet {
				return text.Problems(summary, 0)
			}
			return append(text.Problems(summary, 0), text.Checked(summary))
		},
	}
	cmd := v.command(&cobra.Command{
		Use: "check PROFILE", Short: "Report drift from a profile and its lock, changing nothing",
		Long: fmt.Sprintf("Report drift from a profile and its lock, changing nothing. It exits %d if there is drift.", exitDrift),
	})
	cmd.Flags().BoolVarP(&quiet, "quiet", "q", false, "print nothing where all is well, as cron likes")
	cmd.Flags().BoolVar(&v.Deep, "deep", false, "hash every file of the prefixes, where the default compares sizes")
	return cmd
}
