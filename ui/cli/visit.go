package cli

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/remote/shell"
	"github.com/hpcsetup/hpcsetup/steps/engine"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/ui/plain"
	"github.com/hpcsetup/hpcsetup/ui/text"
)

// visit is what every command that reaches nodes has in common.
type visit struct {
	engine.Options
	json bool
	// quiet keeps progress out of the output.
	quiet bool
	// resumable is true of work that the same command takes up again.
	resumable bool
	// work runs once the nodes are probed, and report words the summary.
	work   func(context.Context, *engine.Run) error
	report func(event.Summary) []string
}

// command gives a command the PROFILE argument and the shared flags.
func (v *visit) command(cmd *cobra.Command) *cobra.Command {
	cmd.Args = cobra.ExactArgs(1)
	cmd.ValidArgsFunction = func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return profiles.Saved(), cobra.ShellCompDirectiveDefault
	}
	cmd.Flags().StringVar(&v.Nodes, "nodes", "", "only these nodes, as in `gpu[01-04]`")
	cmd.Flags().BoolVar(&v.json, "json", false, "print JSON Lines, the last of them a summary")
	if cmd.RunE == nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error { return v.run(cmd.Context(), args[0]) }
	}
	return cmd
}

func (v *visit) addTrust(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&v.TrustDownloads, "trust-downloads", false, "accept downloads with no published digest, and lock them")
}

func (v *visit) addBundle(cmd *cobra.Command) {
	cmd.Flags().StringVar(&v.Bundle, "bundle", "", "take everything from this `FILE`, and nothing from the network")
}

// resumeLine is the command that carries on after an interruption.
func resumeLine() string {
	return "Resume: " + text.Accent.Render(strings.TrimSpace(shell.Line("hpcsetup", os.Args[1:]...)))
}

func (v *visit) run(ctx context.Context, pathOrName string) error {
	profile, err := profiles.Load(pathOrName)
	if err != nil {
		return err
	}
	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	options := v.Options
	options.Emit = plain.Lines(os.Stdout)
	if v.json {
		options.Emit = plain.JSON(os.Stdout)
	} else if v.quiet {
		options.Emit = func(event.Event) {}
	}
	if canPrompt() {
		options.Operator = terminal{interrupt}
	}
	run, err := engine.New(profile, options)
	if err != nil {
		return err
	}
	defer run.Close()
	if err = run.Probe(ctx); err == nil {
		err = v.work(ctx, run)
	}
	summary := run.Summary()
	if options.Emit(summary); !v.json && (err == nil || ctx.Err() != nil && v.resumable) {
		plain.Print(os.Stdout, v.report(summary)...)
	}
	if !v.json && ctx.Err() != nil && v.resumable {
		plain.Print(os.Stdout, resumeLine())
	}
	return cmp.Or(err, verdictOf(summary))
}
