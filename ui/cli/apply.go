package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/steps/engine"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/ui/text"
	"github.com/hpcsetup/hpcsetup/ui/wizard"
)

func newApply() *cobra.Command {
	var yes, noValidate bool
	v := applyVisit(&noValidate)
	cmd := v.command(&cobra.Command{
		Use: "apply PROFILE", Short: "Make the nodes match a profile, then validate the fabric",
		Example: "  hpcsetup apply alpha\n  hpcsetup apply ./alpha.yaml --yes --json",
		RunE: func(cmd *cobra.Command, args []string) error {
			if v.Switch && (noValidate || v.Nodes != "" && !strings.HasPrefix(args[0], profiles.PresetPrefix)) {
				return usageError{errors.New("--switch follows a validation of the whole cluster, so it does not go with --no-validate or --nodes")}
			}
			if yes && (v.json || !hasScreen()) {
				return v.run(cmd.Context(), args[0])
			}
			profile, err := profiles.Load(args[0])
			if err != nil {
				return err
			}
			if v.json || !canConverse() {
				return usageError{errors.New("nobody is here to confirm the plan; read it with `hpcsetup plan`, then add --yes")}
			}
			return runWizard(cmd.Context(), wizard.Options{Profile: profile, Replay: true, Yes: yes, NoValidate: noValidate, Engine: v.Options}, false)
		},
	})
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask to confirm the plan (this never accepts a host key, a download or a reboot)")
	v.addTrust(cmd)
	v.addBundle(cmd)
	cmd.Flags().BoolVar(&v.Reboot, "reboot", false, "reboot the nodes that need it, which otherwise end as pending")
	cmd.Flags().BoolVar(&v.Force, "force", false, "change drivers, reboot and time nodes even where users are at work")
	cmd.Flags().BoolVar(&v.Switch, "switch", false, "once every node is accepted, make the profile's versions the default modules")
	cmd.Flags().BoolVar(&noValidate, "no-validate", false, "do not run osu_bw")
	return cmd
}

func applyVisit(noValidate *bool) *visit {
	return &visit{resumable: true, report: applyReport, work: func(ctx context.Context, run *engine.Run) error {
		if _, err := run.Plan(ctx); err != nil {
			return err
		}
		return run.Apply(ctx, !*noValidate)
	}}
}

func applyReport(summary event.Summary) []string {
	return slices.Concat(text.Charts(summary), []string{"", text.Applied(summary)}, text.Verdict(summary, 0), text.Kept(summary))
}
