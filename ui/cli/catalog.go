package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/profiles/facts"
	"github.com/hpcsetup/hpcsetup/profiles/resolve"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/audit"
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

func (b *browsing) verify(ctx context.Context) error {
	targets, err := b.targets()
	if err != nil {
		return err
	}
	checked, problems, asJSON := 0, 0, plain.JSON(os.Stdout)
	audit.Run(ctx, targets, func(finding audit.Finding) {
		checked++
		line := text.Good.Render("ok") + "    " + finding.Kind + " " + finding.Subject
		if finding.Problem != "" {
			problems++
			line = text.Bad.Render("FAIL") + "  " + finding.Kind + " " + finding.Subject + ": " + finding.Problem
		}
		if b.json {
			asJSON(finding)
		} else {
			plain.Print(os.Stdout, line)
		}
	})
	if ctx.Err() != nil || problems > 0 {
		return fmt.Errorf("%d of %s failed; a site's catalog can correct an entry, or name a mirror", problems, text.Count(checked, "check"))
	}
	say("%s passed; the distribution's own package names are checked by `hpcsetup plan`", text.Count(checked, "check"))
	return nil
}

// targets returns the profile's stack, or else one for each entry on each system that it fits.
func (b *browsing) targets() (targets []steps.Target, err error) {
	profile, known, err := b.load()
	if err != nil {
		return nil, err
	}
	if b.profile != "" {
		target, err := b.target(known, profile)
		return []steps.Target{target}, err
	}
	for _, system := range known.Systems {
		if b.os != "" && !catalog.Covers(system.ID, b.os) {
			continue
		}
		for _, entry := range known.Entries {
			if target, err := b.target(known, resolve.Asking(system.ID, entry)); err == nil && entry.From != catalog.Pip {
				targets = append(targets, target)
			}
		}
	}
	if targets == nil {
		return nil, usageError{errors.New("nothing is for that --os and --arch; see `hpcsetup catalog systems`")}
	}
	return targets, nil
}
