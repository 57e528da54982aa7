package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/profiles/hostlist"
	"github.com/hpcsetup/hpcsetup/remote/lab"
	"github.com/hpcsetup/hpcsetup/remote/shell"
	"github.com/hpcsetup/hpcsetup/steps/store"
	"github.com/hpcsetup/hpcsetup/ui/plain"
)

// labFlags are shared by `lab up` and `demo`.
type labFlags struct {
	nodes        int
	os, linkRate string
	image        string
	shares       []string
	vm           bool
}

func (f *labFlags) add(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().IntVar(&f.nodes, "nodes", 4, "how many compute nodes")
	cmd.Flags().StringVar(&f.os, "os", "debian@13", "the nodes' system")
	cmd.Flags().StringVar(&f.image, "image", "", "a container `IMAGE` with apt or dnf to make the hosts from, in place of --os")
	cmd.Flags().StringVar(&f.linkRate, "link-rate", "", "what each host can send; 0 for no limit (default 100mbit; with --vm, 0)")
	cmd.Flags().BoolVar(&f.vm, "vm", false, "run the nodes as virtual machines, with RDMA devices, kernel modules and reboots")
	cmd.Flags().StringSliceVar(&f.shares, "share", nil, "a `DIRECTORY` that all hosts have in common")
	return cmd
}

func newLab() *cobra.Command {
	var dir string
	var flags labFlags
	inLab := func(do func(context.Context, *lab.Lab) error) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, _ []string) error {
			if dir == "" {
				return usageError{errors.New("name the lab's directory with --dir")}
			}
			l, err := lab.New(dir, say)
			if err != nil {
				return usageError{err}
			}
			return do(cmd.Context(), l)
		}
	}
	cmd := &cobra.Command{
		Use: "lab", Short: "Run a practice cluster in containers, to rehearse a profile on", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return usageError{errors.New("say `hpcsetup lab up` or `hpcsetup lab down`")}
		},
	}
	cmd.PersistentFlags().StringVar(&dir, "dir", "", "the lab's directory")
	cmd.AddCommand(flags.add(&cobra.Command{
		Use: "up", Short: "Start a lab, and write its profile.yaml and ssh_config", Args: cobra.NoArgs,
		Example: "  hpcsetup lab up --dir ./lab --nodes 4",
		RunE: inLab(func(ctx context.Context, l *lab.Lab) error {
			profile, err := flags.up(ctx, l)
			if err == nil {
				plain.Print(os.Stdout, "The lab is up.",
					"  log in:   ssh -F "+shell.Quote(l.SSHConfig())+" "+lab.Head,
					"  install:  hpcsetup apply "+shell.Quote(profile.File),
					"  remove:   hpcsetup lab down --dir "+shell.Quote(l.Dir))
			}
			return err
		}),
	}), &cobra.Command{
		Use: "down", Short: "Remove a lab's containers, networks and keys", Args: cobra.NoArgs,
		RunE: inLab(func(ctx context.Context, l *lab.Lab) error { return l.Down(context.WithoutCancel(ctx)) }),
	})
	return cmd
}

// up starts a lab and writes its profile.
func (f *labFlags) up(ctx context.Context, l *lab.Lab) (*profiles.Profile, error) {
	known, err := catalog.Load()
	if err != nil {
		return nil, err
	}
	system, _ := known.System(f.os)
	if !f.vm {
		f.linkRate = cmp.Or(f.linkRate, "100mbit")
	}
	rate, err := profiles.ParseRate(f.linkRate)
	switch {
	case f.vm && (runtime.GOARCH != "amd64" || len(f.shares) > 0 || f.image != ""):
		return nil, usageError{errors.New("--vm needs an x86_64 machine, and does not go with --share or --image")}
	case err != nil:
		return nil, usageError{fmt.Errorf("--link-rate: %w", err)}
	case !catalog.Covers("debian", system.ID):
		return nil, usageError{fmt.Errorf("--os: the lab cannot run %q; use debian@12 or debian@13, or --image", f.os)}
	case f.nodes < 1 || f.nodes > lab.MaxNodes:
		return nil, usageError{fmt.Errorf("--nodes: a lab has from 1 to %d compute nodes", lab.MaxNodes)}
	}
	for _, share := range f.shares {
		if err := profiles.CheckDirectory(share); err != nil {
			return nil, usageError{fmt.Errorf("--share: %w", err)}
		}
	}
	profile := &profiles.Profile{
		Version: profiles.Version, Name: "lab",
		SSH:   profiles.SSH{Config: l.SSHConfig()},
		Nodes: profiles.Nodes{Head: lab.Head, Compute: profiles.List{hostlist.Fold(lab.Compute(f.nodes))}},
		Stack: profiles.Stack{OS: system.ID, OFED: profiles.Component{Use: "inbox"}, MPI: profiles.Component{Use: "mvapich@4.1", From: catalog.Conda}},
	}
	if !store.CanSolveConda() {
		profile.Stack.MPI, profile.Stack.OSU = profiles.Component{Use: "openmpi", From: catalog.Distro}, profiles.Component{Use: "7.5.2", From: catalog.Source}
	}
	if f.image != "" {
		profile.Stack.OS = "" // whatever the nodes turn out to run
	}
	if rate > 0 {
		profile.Fabric.Rate = f.linkRate
	}
	if err := l.Up(ctx, lab.Spec{Nodes: f.nodes, Suite: system.Codename, Image: f.image, LinkRate: float64(rate), Shares: f.shares, VM: f.vm}); err != nil {
		return nil, err
	}
	if err := saveBeside(profile, filepath.Join(l.Dir, "profile.yaml")); err != nil {
		return nil, errors.Join(err, l.Down(context.WithoutCancel(ctx)))
	}
	return profile, nil
}

// saveBeside writes the lab's profile, and keeps one that was there and says something else.
func saveBeside(profile *profiles.Profile, file string) error {
	old, _ := os.ReadFile(file)
	fresh, err := profile.Text(file)
	if err == nil && len(old) > 0 && !bytes.Equal(old, fresh) {
		kept := filepath.Join(filepath.Dir(file), time.Now().Format("profile-20060102-150405.yaml"))
		say("keeping the profile that was there as %s", kept)
		err = os.Rename(file, kept)
	}
	if err != nil {
		return err
	}
	return profile.Save(file)
}
