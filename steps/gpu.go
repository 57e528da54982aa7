package steps

import (
	"slices"
	"strconv"

	"github.com/hpcsetup/hpcsetup/profiles/facts"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// gpus proves a driver by its effect, ours or the site's, and starts what goes with ours.
func (t Target) gpus() (steps []Step) {
	driver := t.part("driver")
	if driver.Component == "" || len(t.node.GPUs) == 0 || t.node.Kernel.Running == "" {
		return nil
	}
	add := func(name, title, test, do string) {
		steps = append(steps, Step{
			Name: name, Title: title, Needs: append(stepNamesOf(steps), stepReboot, stepPackages, "driver build"), RedoAfter: []string{stepReboot, "driver build"},
			Want: Script{Test: functions("gpu") + test, Do: functions("gpu") + do},
		})
	}
	count := strconv.Itoa(len(t.node.GPUs))
	add("GPUs", "see that nvidia-smi finds every GPU on the bus ("+count+")", shell.Line("check_gpus", count), "load_driver\n")
	if !driver.Site && t.node.Switches > 0 {
		add("Fabric Manager", "run Fabric Manager, at the driver's own version", "check_fabric_manager\n", "put_service nvidia-fabricmanager\n")
	}
	// GPUDirect is for data-centre cards, and needs a driver that was built here against a vendor's OFED.
	if driver.DKMS != "" && t.gets(t.part("kmods")) && !slices.ContainsFunc(t.node.GPUs, func(gpu facts.Device) bool { return gpu.Display }) {
		add("peermem", "load nvidia-peermem, now and at boot", "check_peermem\n", "put_peermem\n")
	}
	if !driver.Site && !t.node.Desktop {
		add("persistence", "keep the GPUs initialised, with nvidia-persistenced", "check_service nvidia-persistenced\n", "put_service nvidia-persistenced\n")
	}
	if cuda := t.part("cuda"); cuda.Component != "" && !cuda.RuntimeOnly {
		id := shell.Line("", "ran", cuda.ID()+" on "+driver.Label())
		add("CUDA kernel", "run a small CUDA kernel on each GPU", "check_noted"+id, "(\n"+t.environment(cuda)+shell.Line("run_kernel", count)+")\nremember"+id)
		last := &steps[len(steps)-1]
		last.Needs = append(last.Needs, stepsOf(cuda)...)
	}
	return steps
}
