// Package cli is hpcsetup's commands.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/ui/plain"
	"github.com/hpcsetup/hpcsetup/ui/text"
	"github.com/hpcsetup/hpcsetup/ui/wizard"
)

// The exit codes.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitDrift       = 3
	exitInterrupted = 130
)

// exitCode is an outcome that has been reported in full.
type exitCode int

func (e exitCode) Error() string { return fmt.Sprint("exit status ", int(e)) }

type usageError struct{ error }

// Main runs the command line, and returns the exit code. version is empty unless a release set it.
func Main(version string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A reader that has gone, such as head, must not end an install halfway.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		version = info.Main.Version
	}
	root, began := Root(version), false
	root.PersistentPreRun = func(*cobra.Command, []string) { began = true }
	command, err := root.ExecuteContextC(ctx)
	if code, reported := errors.AsType[exitCode](err); reported || err == nil {
		return int(code)
	}
	_, badProfile := errors.AsType[*profiles.Error](err)
	_, badUsage := errors.AsType[usageError](err)
	code, message := exitFailed, err.Error()
	switch {
	case ctx.Err() != nil || errors.Is(err, context.Canceled):
		code, message = exitInterrupted, "interrupted"
	case errors.Is(err, wizard.ErrDeclined):
		code = exitInterrupted
	case !began:
		code, message = exitUsage, fmt.Sprintf("%s; see `%s --help`", message, command.CommandPath())
	case badProfile || badUsage:
		code = exitUsage
	}
	plain.Print(os.Stderr, text.Bad.Render("hpcsetup:")+" "+message)
	return code
}

// Root is the tree of commands.
func Root(version string) *cobra.Command {
	root := &cobra.Command{
		Use:   "hpcsetup [PROFILE]",
		Short: "Install and validate an HPC stack on a cluster, over SSH",
		Long: `hpcsetup installs CUDA, RDMA and MPI on machines that already run Linux, configures sshd without
locking you out, and times the fabric with osu_bw. With no command it opens the wizard.

PROFILE is a path, the name that the wizard saved it under, or preset:NAME.

Exit codes: 0 all is well, 1 a node is not ok, 2 bad usage or profile, 3 drift, 130 interrupted.`,
		Example:       "  hpcsetup demo\n  hpcsetup\n  hpcsetup apply alpha --yes",
		Args:          cobra.MaximumNArgs(1),
		Version:       version,
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE:          runWizardCommand,
	}
	root.PersistentFlags().BoolFunc("accessible", "ask and report line by line, for screen readers", func(value string) error {
		return os.Setenv(accessibleVariable, strings.TrimSuffix(value, "false"))
	})
	root.AddCommand(newPlan(), newApply(), newCheck(), newBundle(), newValidate(), newReport(), newRemove(), newHistory(), newCatalog(), newExport(), newSchema(), newDemo(), newLab(), &cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) { plain.Print(cmd.OutOrStdout(), "hpcsetup "+version) },
	})
	return root
}

// verdictOf turns how the nodes ended into the exit code.
func verdictOf(summary event.Summary) error {
	var verdict error
	for _, result := range summary.Nodes {
		if result.Status == event.Drift {
			verdict = exitCode(exitDrift)
		} else if result.Status != event.OK {
			return exitCode(exitFailed)
		}
	}
	return verdict
}
