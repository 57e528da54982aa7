package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hpcsetup/hpcsetup/ui/manual"
)

func newSchema() *cobra.Command {
	return &cobra.Command{
		Use: "schema", Short: "Print the JSON Schema of a profile, for an editor", Args: cobra.NoArgs,
		Example: "  hpcsetup schema >profile.schema.json",
		Run:     func(cmd *cobra.Command, _ []string) { fmt.Fprintln(cmd.OutOrStdout(), manual.Schema()) },
	}
}
