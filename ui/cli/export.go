package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/profiles/resolve"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/export"
	"github.com/hpcsetup/hpcsetup/steps/store"
)

// imagined is the node that a command works for when there is no cluster.
type imagined struct{ os, arch string }

func (i *imagined) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&i.os, "os", "", "the system, as in `rocky@9.6`, in place of a profile's")
	cmd.Flags().StringVar(&i.arch, "arch", "x86_64", "x86_64 or aarch64")
}

func (i *imagined) resolver(known *catalog.Catalog, profile *profiles.Profile) (resolve.Resolver, error) {
	profile.Stack.OS = cmp.Or(i.os, profile.Stack.OS)
	return resolve.Offline(known, profile, i.arch)
}

// target places a profile's stack on the imagined node, which like a head is compiled on.
func (i *imagined) target(known *catalog.Catalog, profile *profiles.Profile) (steps.Target, error) {
	resolver, err := i.resolver(known, profile)
	if err != nil {
		return steps.Target{}, err
	}
	stack, err := resolver.Resolve()
	if err != nil {
		return steps.Target{}, err
	}
	cluster := steps.Cluster{Catalog: known, Profile: profile, Stack: stack, Lock: resolver.Lock, Locate: store.Locator(known, "")}
	return cluster.On(resolver.Nodes[0], steps.Role{IsHead: true}), nil
}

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

// writeOutput writes to a file, whole or not at all, or without one to standard output.
func writeOutput(file string, text []byte) error {
	if info, err := os.Stat(file); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(file, text, 0o644)
	}
	if file != "" {
		return renameio.WriteFile(file, text, 0o644)
	}
	_, err := os.Stdout.Write(text)
	return err
}
