package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hpcsetup/hpcsetup/steps/engine"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/record"
	"github.com/hpcsetup/hpcsetup/steps/slurm"
	"github.com/hpcsetup/hpcsetup/ui/plain"
	"github.com/hpcsetup/hpcsetup/ui/report"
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
		Example: "  hpcsetup validate alpha\n  hpcsetup validate alpha --nodes gpu[65-68] --against gpu[01-04]\n  hpcsetup validate alpha --launcher slurm --partition gpu",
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

func newReport() *cobra.Command {
	var format, output string
	formats := "text, " + strings.Join(slices.Sorted(maps.Keys(report.Formats)), ", ")
	cmd := &cobra.Command{
		Use: "report [RUN]", Short: "Write the report of a validation, by default the latest", Args: cobra.MaximumNArgs(1),
		Example: "  hpcsetup report\n  hpcsetup report --format html -o acceptance.html\n  hpcsetup report 20270104-101500 --format hostfile",
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return record.IDs(), cobra.ShellCompDirectiveKeepOrder
		},
		RunE: func(_ *cobra.Command, args []string) error {
			write := report.Formats[format]
			if write == nil && format != "text" {
				return usageError{fmt.Errorf("%q is not a format; use one of %s", format, formats)}
			}
			run, err := record.Load(append(args, "")[0])
			if err != nil {
				return err
			}
			if write == nil && output == "" {
				plain.Print(os.Stdout, validateReport(run.Summary)...)
				return nil
			}
			var document bytes.Buffer
			if write == nil {
				plain.Print(&document, validateReport(run.Summary)...)
			} else if err := write(&document, run); err != nil {
				return err
			}
			return writeOutput(output, document.Bytes())
		},
	}
	cmd.Flags().StringVar(&format, "format", "text", formats)
	cmd.Flags().StringVarP(&output, "output", "o", "", "the `FILE` to write, in place of standard output")
	return cmd
}
