package steps

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// The order of the kernel's side: headers, OFED's modules, nouveau off, the GPU driver, the initramfs, at most one reboot, and the proof of each.

const (
	stepHeaders   = "headers"
	stepNouveau   = "nouveau"
	stepInitramfs = "initramfs"
)

var rpmKernel = regexp.MustCompile(`^(.*)\.(?:x86_64|aarch64)(?:\+(.*))?$`)

// kernelForms returns the placeholders of a kernel release. 5.14.0-427.el9.aarch64+64k is version 5.14.0-427.el9 of kernel-64k.
func kernelForms(release string) map[string]string {
	forms := map[string]string{"kernel": release, "kernel_version": release, "kernel_flavour": "kernel"}
	if parts := rpmKernel.FindStringSubmatch(release); parts != nil {
		forms["kernel_version"], forms["kernel_flavour"] = parts[1], strings.TrimSuffix("kernel-"+parts[2], "-")
	}
	return forms
}

// kernels are those that need modules: the one that runs, and the one that a reboot would bring.
func (t Target) kernels() []string {
	return slices.Compact([]string{t.node.Kernel.Running, t.node.Kernel.Next})
}

// gets reports whether a part belongs on this node. Kernel modules go where their hardware is; if no node has any, on the compute nodes.
func (t Target) gets(p part) bool {
	switch {
	case p.Site || p.Within != "" || p.Component == "":
		return false
	case p.KernelModule == "":
		return true
	case t.node.Kernel.Running == "":
		return false
	}
	return t.hasHardware(p) || !t.Stack.Hardware[p.Component] && t.IsCompute
}

func (t Target) hasHardware(p part) bool {
	return p.Component == "driver" && len(t.node.GPUs) > 0 || p.Component == "kmods" && len(t.node.Adapters) > 0
}

func (t Target) modular() []part {
	return lists.Where(t.parts, func(p part) bool { return p.KernelModule != "" && t.gets(p) })
}

func (t Target) headers() []Step {
	if !slices.ContainsFunc(t.modular(), func(p part) bool { return p.DKMS != "" }) {
		return nil
	}
	want := Packages{Names: t.Stack.Packages["dkms"], Hints: map[string]string{}}
	for _, kernel := range t.kernels() {
		which := "running"
		if kernel != t.node.Kernel.Running {
			which = "next"
		}
		for _, spec := range catalog.Fill(t.Stack.Packages["headers"], kernelForms(kernel)) {
			want.Names = append(slices.Clip(want.Names), spec)
			want.Hints[strings.Replace(spec, "=", "-", 1)] = fmt.Sprintf("no headers for the %s kernel %s; put them in a repository, or boot a kernel that has them", which, kernel)
		}
	}
	return []Step{packagesStep(stepHeaders, "what builds kernel modules", want)}
}

// guardModules gives a module's packages what must stop them.
func (t Target) guardModules(p part, steps []Step) []Step {
	for i := range steps {
		steps[i].Disrupts = true
		if t.node.Kernel.SecureBoot && !p.Signed {
			steps[i].Requires += functions("kernel") + "require_enrolled_key\n"
		}
		users := lists.Where(t.node.Kernel.RDMAUsers, func(name string) bool { return !slices.Contains(t.Profile.Stack.Breaks, name) })
		switch {
		case p.Component == "driver" && t.node.Runfile:
			steps[i].Blocker = "its GPU driver came from NVIDIA's runfile, which packages would clash with; remove it with nvidia-uninstall, or set driver: existing"
		case p.Component == "kmods" && len(users) > 0:
			steps[i].Blocker = fmt.Sprintf("%[1]s is built on its present RDMA modules, and would stop working; set stack.breaks: [%[1]s] if you will rebuild it", strings.Join(users, ", "))
		}
	}
	return steps
}

// build proves a module by its being there for each kernel, whatever its package said.
func (t Target) build(p part) []Step {
	if p.KernelModule == "" {
		return nil
	}
	// The driver's GPUDirect module is built against OFED's, so it must be the younger.
	after := ""
	if kmods := t.part("kmods"); p.Component == "driver" && p.DKMS != "" && t.gets(kmods) {
		after = kmods.KernelModule
	}
	args := append([]string{p.KernelModule, p.DKMS, after}, t.kernels()...)
	step := Step{
		Name: p.Component + " build", Title: "see that the " + p.KernelModule + " module is built for " + strings.Join(t.kernels(), " and "),
		Needs: append(stepsOf(p), stepHeaders, "kmods build"), RedoAfter: append(stepsOf(p), "kmods build"), Disrupts: true,
		Want: kernelScript(shell.Line("check_built", args...), shell.Line("put_built", args...)),
	}
	if !t.hasHardware(p) {
		step.Caveat = "built, not loaded: no " + map[string]string{"driver": "GPU", "kmods": "RDMA adapter"}[p.Component]
	}
	return []Step{step}
}

func kernelScript(test, do string) Script {
	return Script{Test: functions("kernel") + test, Do: functions("kernel") + do}
}

func (t Target) nouveauOff() []Step {
	if !t.gets(t.part("driver")) {
		return nil
	}
	const file = "/etc/modprobe.d/hpcsetup-nouveau.conf"
	// Only once the driver is built, so that a desktop is never left with neither.
	return []Step{{
		Name: stepNouveau, Title: "keep nouveau from loading, in " + file, Needs: []string{"driver build"},
		Want: File{file, lines("# "+managedNote, "blacklist nouveau", "options nouveau modeset=0")},
	}}
}

// initramfs renews what a boot loads first, which would otherwise bring back nouveau, or the kernel's own RDMA modules.
func (t Target) initramfs() []Step {
	if len(t.modular()) == 0 {
		return nil
	}
	next := t.node.Kernel.Next
	return []Step{{
		Name: stepInitramfs, Title: "rebuild the initramfs of " + next,
		Needs: []string{stepNouveau, "kmods build", "driver build"}, RedoAfter: []string{stepNouveau, "kmods build"},
		Want: kernelScript(shell.Line("check_initramfs", next), shell.Line("put_initramfs", next)),
	}}
}
