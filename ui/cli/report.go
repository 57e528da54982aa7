package cli

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hpcsetup/hpcsetup/steps/record"
	"github.com/hpcsetup/hpcsetup/ui/plain"
	"github.com/hpcsetup/hpcsetup/ui/report"
)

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
