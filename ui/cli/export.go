package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/export"
	"github.com/hpcsetup/hpcsetup/steps/store"
)

var imageName = regexp.MustCompile(`^[\w./][\w./:@+-]*$`)

func newExport() *cobra.Command {
	var node imagined
	var e export.Export
	var format, output string
	cmd := &cobra.Command{
		Use: "export PROFILE --format FORMAT", Short: "Write a profile's user-space stack as a container recipe or a script", Args: cobra.ExactArgs(1),
		Example: "  hpcsetup export alpha --format dockerfile -o Dockerfile\n  hpcsetup export preset:rocky-ofed-osu --format apptainer",
		RunE: func(cmd *cobra.Command, args []string) error {
			write := export.Formats[format]
			if write == nil {
				return usageError{errors.New("give --format: dockerfile, apptainer or shell")}
			}
			profile, known, err := loadWithCatalog(args[0])
			if err != nil {
				return err
			}
			if e.Target, err = node.target(known, profile); err != nil {
				return err
			}
			e.Image = cmp.Or(e.Image, catalog.Fill(e.Stack.Image, catalog.Forms("os", e.Stack.Version())))
			if !imageName.MatchString(e.Image) {
				return usageError{fmt.Errorf("%q is not an image; name one with --base-image", e.Image)}
			}
			if err := readyToExport(cmd.Context(), e, format != "shell"); err != nil {
				return err
			}
			return writeOutput(output, []byte(write(e)))
		},
	}
	node.addFlags(cmd)
	cmd.Flags().StringVar(&format, "format", "", "dockerfile, apptainer or shell")
	cmd.Flags().StringVarP(&output, "output", "o", "", "the `FILE` to write, in place of standard output")
	cmd.Flags().StringVar(&e.Image, "base-image", "", "the container's base, in place of the system's usual one")
	cmd.Flags().BoolVar(&e.TrustDownloads, "trust-downloads", false, "let the build use downloads that have no published digest")
	return cmd
}

// readyToExport solves what a container cannot solve for itself, and says what it will stumble on.
func readyToExport(ctx context.Context, e export.Export, inContainer bool) error {
	for _, request := range e.Requests() {
		if request.From == catalog.Conda {
			if err := store.LockRequest(ctx, e.Lock, request, func(event.Event) {}); err != nil {
				return err
			}
		}
	}
	unverified := 0
	for _, file := range e.Files() {
		if inContainer && filepath.IsAbs(file.URL) {
			return usageError{fmt.Errorf("a container's build cannot read %s; serve it, and give its URL", file.URL)}
		}
		if !file.Vouched() && e.Lock.Files[steps.Origin(file).URL] == nil {
			unverified++
		}
	}
	if unverified > 0 && !e.TrustDownloads {
		say("downloads with no published digest: %d; the build stops at the first unless it is given TRUST_DOWNLOADS=yes", unverified)
	}
	return nil
}

func loadWithCatalog(pathOrName string) (*profiles.Profile, *catalog.Catalog, error) {
	profile, err := profiles.Load(pathOrName)
	if err != nil {
		return nil, nil, err
	}
	if profile.Proxy.URL != "" {
		proxy, err := store.SiteProxy(profile, nil)
		if err == nil { // without its password, what needs no network still works
			err = proxy.Use()
		}
		if err != nil {
			say("%v", err)
		}
	}
	known, err := catalog.Load(profile.Catalog)
	return profile, known, err
}
