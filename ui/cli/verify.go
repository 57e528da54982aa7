package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/profiles/resolve"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/audit"
	"github.com/hpcsetup/hpcsetup/ui/plain"
	"github.com/hpcsetup/hpcsetup/ui/text"
)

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
