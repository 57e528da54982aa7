package cli

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"github.com/hpcsetup/hpcsetup/remote/shell"
	"github.com/hpcsetup/hpcsetup/steps/engine"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/ui/text"
)

func newBundle() *cobra.Command {
	var output string
	var made event.Bundle
	var pending *renameio.PendingFile
	v := &visit{report: func(event.Summary) []string {
		return []string{
			fmt.Sprintf("Wrote %s: %s, %s.", output, text.Count(made.Files, "file"), text.Bytes(made.Bytes)), "SHA-256:  " + made.SHA256,
			"Install:  " + text.Accent.Render("hpcsetup apply PROFILE --bundle "+shell.Quote(output)),
		}
	}}
	v.work = func(ctx context.Context, run *engine.Run) (err error) {
		hash := sha256.New()
		if made.Files, err = run.Pack(ctx, io.MultiWriter(pending, hash)); err != nil {
			return err
		}
		made.File, made.SHA256 = output, fmt.Sprintf("%x", hash.Sum(nil))
		made.Bytes, _ = pending.Seek(0, io.SeekCurrent)
		if err = pending.CloseAtomicallyReplace(); err == nil {
			run.Emit(made)
		}
		return err
	}
	cmd := v.command(&cobra.Command{
		Use: "bundle PROFILE -o FILE", Short: "Put all that an install fetches in one file, for a site with no internet",
		Long: `Put all that an install fetches in one file, for a site with no internet.

It asks the profile's nodes what they need, and changes nothing there. Where no connected machine can reach the cluster,
use a profile with the same stack for a lab, or for other nodes of the same system and hardware.`,
		Example: "  hpcsetup bundle alpha -o alpha.bundle\n  hpcsetup apply alpha --bundle alpha.bundle",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if output == "" {
				return usageError{errors.New("name the file to write with -o")}
			}
			if pending, err = renameio.NewPendingFile(output, renameio.WithPermissions(0o644), renameio.WithTempDir(filepath.Dir(output))); err != nil {
				return usageError{fmt.Errorf("cannot write %s: %w", output, errors.Unwrap(err))}
			}
			defer func() { _ = pending.Cleanup() }()
			return v.run(cmd.Context(), args[0])
		},
	})
	cmd.Flags().StringVarP(&output, "output", "o", "", "the `FILE` to write")
	v.addTrust(cmd)
	return cmd
}
