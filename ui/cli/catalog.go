package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/profiles/facts"
	"github.com/hpcsetup/hpcsetup/ui/plain"
	"github.com/hpcsetup/hpcsetup/ui/text"
)

// browsing is what the catalog commands look at the catalog through.
type browsing struct {
	imagined
	file, profile  string
	gpus, adapters []string
	json           bool
}

func newCatalog() *cobra.Command {
	var b browsing
	cmd := &cobra.Command{
		Use: "catalog [COMPONENT]", Short: "Show the versions that there are, and which fit together", Args: cobra.MaximumNArgs(1),
		Long: `Show the versions that there are, and which fit together. No cluster is needed.

Alone it lists every entry with its rules. Given a system or a profile, it shows the stack
that would be proposed, and for each entry whether it fits and if not, why.`,
		Example: "  hpcsetup catalog cuda\n  hpcsetup catalog --os rocky@9.6 --gpu hopper --adapter connectx-7\n  hpcsetup catalog mpi --profile preset:rocky9-cuda13",
		RunE:    func(_ *cobra.Command, args []string) error { return b.show(strings.ToLower(strings.Join(args, ""))) },
	}
	b.addFlags(cmd)
	cmd.Flags().StringVar(&b.profile, "profile", "", "start from what this `PROFILE` asks for")
	cmd.Flags().StringSliceVar(&b.gpus, "gpu", nil, "the nodes' GPUs, by generation or compute capability: `hopper` or 9.0")
	cmd.Flags().StringSliceVar(&b.adapters, "adapter", nil, "the nodes' adapters, as in `connectx-7`")
	cmd.PersistentFlags().StringVar(&b.file, "catalog", "", "a site's own catalog `FILE`")
	cmd.PersistentFlags().BoolVar(&b.json, "json", false, "print JSON Lines")
	verify := &cobra.Command{
		Use: "verify [PROFILE]", Short: "Check URLs, keys and package names against the vendors' sites", Args: cobra.MaximumNArgs(1),
		Long: "Check URLs, keys and package names against the vendors' sites: those of a profile, of one system, or of the whole catalog.",
		RunE: func(cmd *cobra.Command, args []string) error {
			b.profile = strings.Join(args, "")
			return b.verify(cmd.Context())
		},
	}
	b.addFlags(verify)
	cmd.AddCommand(verify, &cobra.Command{
		Use: "presets", Short: "List the ready-made stacks", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) { b.print(text.Presets()) },
	}, &cobra.Command{
		Use: "systems", Short: "List the operating systems", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, known, err := b.load()
			if err == nil {
				b.print(text.Systems(known))
			}
			return err
		},
	})
	return cmd
}

func (b *browsing) print(table text.Table) {
	if b.json {
		plain.Print(os.Stdout, table.JSON()...)
	} else {
		plain.Print(os.Stdout, table.Lines()...)
	}
}

func (b *browsing) load() (profile *profiles.Profile, known *catalog.Catalog, err error) {
	profile = &profiles.Profile{}
	if b.profile != "" {
		if profile, err = profiles.Load(b.profile); err != nil {
			return nil, nil, err
		}
	}
	known, err = catalog.Load(profile.Catalog, b.file)
	return profile, known, err
}

func (b *browsing) show(component string) error {
	profile, known, err := b.load()
	if err != nil {
		return err
	}
	keys := known.Components()
	if component != "" && !slices.Contains(keys, component) {
		return usageError{fmt.Errorf("%q is not a component; these are: %s", component, strings.Join(keys, ", "))}
	} else if component != "" {
		keys = []string{component}
	}
	if b.os+b.profile == "" && len(b.gpus)+len(b.adapters) == 0 {
		b.print(text.Entries(known, keys))
		return nil
	}
	resolver, err := b.resolver(known, profile)
	if err != nil {
		return err
	}
	node := &resolver.Nodes[0]
	var gpuErr, adapterErr error
	node.GPUs, gpuErr = devices("--gpu", known.GPUs, b.gpus)
	node.Adapters, adapterErr = devices("--adapter", known.Adapters, b.adapters)
	if err := cmp.Or(gpuErr, adapterErr); err != nil {
		return err
	}
	table, err := text.Offers(resolver, keys)
	if err != nil {
		return err
	}
	b.print(table)
	stack, err := resolver.Resolve()
	if err == nil && !b.json {
		plain.Print(os.Stdout, "", "The stack: "+text.Bold.Render(strings.Join(stack.Labels(), " · ")))
	}
	return err
}

func devices(flag string, table []catalog.Device, names []string) (found []facts.Device, err error) {
	for _, name := range names {
		i := slices.IndexFunc(table, func(d catalog.Device) bool { return strings.EqualFold(d.Title, name) || d.Level == name })
		if i < 0 {
			var titles []string
			for _, device := range table {
				titles = append(titles, strings.ToLower(device.Title))
			}
			return nil, usageError{fmt.Errorf("%s: %q is not known; did you mean %s?", flag, name, profiles.Nearest(name, titles))}
		}
		found = append(found, facts.Device{ID: table[i].First})
	}
	return found, nil
}
