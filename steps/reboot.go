package steps

import (
	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

const stepReboot = "reboot"

// StepDrain takes a node out of Slurm, until Resume.
const StepDrain = "drain"

// Reboot is wanted while the kernel runs modules that have been replaced. Apply only readies it: the engine reboots.
type Reboot struct{ Script }

// Go has the node reboot in a moment, once the session has ended.
func (Reboot) Go() string {
	return "systemd-run --quiet --on-active=1 --timer-property=AccuracySec=100ms systemctl reboot\n"
}

// Busy is the script that prints who would be disturbed by a reboot, if anyone.
func Busy() string { return functions("reboot") + "busy\n" }

// Resume is the script that gives a node back to Slurm, if it was hpcsetup that drained it.
func Resume() string { return functions("reboot") + "resume_node\n" }

func rebootScript(test, do string) Script {
	return Script{Test: functions("kernel", "reboot") + test, Do: functions("kernel", "reboot") + do}
}

// reboot returns the reboot, and the step that follows it first.
func (t Target) reboot() []Step {
	modular := t.modular()
	if len(modular) == 0 {
		return nil
	}
	test, causes := "check_rebooted\n", []string{}
	for _, p := range modular {
		test += shell.Line("check_current", p.Component, p.KernelModule)
		// A driver can be loaded where no other is. OFED's modules replace those of the adapter that we may be logged in through.
		if p.Component == "kmods" && t.hasHardware(p) || p.Component == "driver" && (t.node.Driver != "" || t.node.Kernel.Nouveau) {
			causes = append(causes, p.Component+" build")
		}
	}
	reboot := Step{
		Name: stepReboot, Title: "reboot", RedoAfter: causes, Disrupts: true,
		Want: Reboot{rebootScript(test, shell.Line("ready_reboot", t.node.Kernel.Next))},
	}
	if t.node.Kernel.Passphrase {
		reboot.Blocker = "it needs a reboot, and would then wait for a disk passphrase; have the disk unlock itself, or set driver and kmods to existing or none"
	}
	if t.node.Site.Diskless {
		reboot.Blocker = "it needs a reboot, which would lose all that is installed, as its root is in memory; put the modules in its image, and set driver and kmods to existing"
	}
	return []Step{reboot, {
		Name: "mounts", Title: "see that its mounts are back", Needs: []string{stepReboot}, RedoAfter: []string{stepReboot},
		Want: rebootScript("check_mounts\n", "await_mounts\n"),
	}}
}

// drain goes before all else, and is wanted only if one of the steps that disturb users is.
func (t Target) drain(all []Step) []Step {
	disrupting := lists.Where(all, func(step Step) bool { return step.Disrupts })
	if len(disrupting) == 0 || t.node.Tools["slurmd"] == "" || !profiles.On(t.Profile.Manage.Slurm) {
		return nil
	}
	do := "drain_node\n"
	if !t.Force {
		do += "require_idle\n"
	}
	return []Step{{Name: StepDrain, Title: "drain it in Slurm until it is accepted", RedoAfter: stepNamesOf(disrupting), Want: Script{Do: rebootScript("", do).Do}}}
}
