package manual

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"
)

// Commands is the reference of a command and all under it.
func Commands(root *cobra.Command) string {
	return generatedNote + "# Every command\n\n[Commands](commands.md) has what they share.\n" + section(root)
}

func section(cmd *cobra.Command) string {
	page := fmt.Sprintf("\n## %s\n\n%s\n\n```\n%s\n", cmd.CommandPath(), cmp.Or(cmd.Long, cmd.Short+"."), cmd.UseLine())
	if flags := cmd.LocalFlags().FlagUsages(); flags != "" {
		page += "\n" + flags
	}
	if cmd.Example != "" {
		page += "\nFor example:\n" + cmd.Example + "\n"
	}
	page += "```\n"
	for _, child := range cmd.Commands() {
		page += section(child)
	}
	return page
}
