package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/profiles/resolve"
	"github.com/hpcsetup/hpcsetup/steps"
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
