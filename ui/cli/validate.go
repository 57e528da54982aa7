package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hpcsetup/hpcsetup/steps/engine"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/slurm"
	"github.com/hpcsetup/hpcsetup/ui/text"
)

func newValidate() *cobra.Command {
	var launcher string
	var request slurm.Request
	v := &visit{work: func(ctx context.Context, run *engine.Run) error { return run.Validate(ctx) }, report: validateReport}
	v.Only, v.resumable = true, true
	cmd := v.command(&cobra.Command{
		Use: "validate PROFILE", Short: "Time every node with osu_bw, and name those that fall short",
		Long: `Time every node with osu_bw, and name those that fall short.

With "stack: {mpi: existing}" it works on a cluster that something else installed, as you, without root.`,
		Example: "  hpcsetup validate alpha\n  hpcsetup validate alpha --nodes 'gpu[03-04]' --against 'gpu[01-02]'\n  hpcsetup validate alpha --launcher slurm --partition gpu",
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case launcher == "slurm":
				v.Slurm = &request
			case launcher != "ssh":
				return usageError{fmt.Errorf("%q is not a launcher; use ssh or slurm", launcher)}
			case request != slurm.Request{}:
				return usageError{errors.New("--partition, --account and --reservation need --launcher slurm")}
			}
			return v.run(cmd.Context(), args[0])
		},
	})
	flags := cmd.Flags()
	flags.BoolVar(&v.AllPairs, "all-pairs", false, "time every node with every other, in twice as many rounds as nodes")
	flags.StringVar(&v.Against, "against", "", "time the other nodes with these known-good ones, as in `gpu[01-04]`")
	flags.StringVar(&launcher, "launcher", "ssh", "ssh, or slurm to take idle nodes through the scheduler")
	flags.StringVar(&request.Partition, "partition", "", "Slurm's partition; the default has most of the idle nodes")
	flags.StringVar(&request.Account, "account", "", "Slurm's account")
	flags.StringVar(&request.Reservation, "reservation", "", "Slurm's reservation")
	flags.BoolVar(&v.Force, "force", false, "over ssh, also time nodes that are running a Slurm job")
	return cmd
}

func validateReport(summary event.Summary) []string {
	return slices.Concat(text.Charts(summary), []string{"", text.Validated(summary)}, text.Verdict(summary, 0), text.Kept(summary))
}
