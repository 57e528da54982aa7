//go:build full

package e2e

import (
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/e2e/standin"
	"github.com/hpcsetup/hpcsetup/remote/shell"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

func TestVMsRunOSUOverRDMA(t *testing.T) {
	l := NewLab(t, 1, "--vm", "--os", "debian@12")
	sent := func(host string) int {
		count, err := strconv.Atoi(l.SSH(t, host, "cat /sys/class/infiniband/rxe0/ports/1/hw_counters/sent_pkts").Text())
		require.NoError(t, err)
		return count
	}
	before := map[string]int{"head": sent("head"), "node01": sent("node01")}
	term := Open(t, l.Profile())
	term.Expect("Compute nodes").Type(Enter, Enter, Enter, Enter, Enter)
	for _, screen := range []string{"Which operating system?", "Which CUDA?", "Which RDMA stack"} {
		term.Expect(screen).Type(Enter)
	}
	term.Expect("Which ports carry MPI?", ".0/24", "Ethernet   on 1 of 1").Type(Enter, Enter).Expect("Which MPI?").Type(CtrlC).Exits(130)

	summary := Run(t, "apply", l.Profile(), "--yes", "--json").Exits(0).Summary()
	assert.Equal(t, "RDMA", summary.Verdict.Transport)
	for _, host := range []string{"head", "node01"} {
		assert.Positive(t, summary.Nodes[host].SendMBps)
		assert.Greater(t, sent(host)-before[host], 4<<20/4096, "%s sent at least the 4 MiB of one timing over RDMA", host)
	}
	t.Log(summary.Verdict)
	assert.Equal(t, "unlimited", l.As(t, "hpcsetup", "head", "ssh node01 ulimit -l").Text())

	for _, rung := range [][2]string{
		{"echo '* - memlock 65536' >/etc/security/limits.d/99-site.conf", "memlock: a rank there may lock only 64 MiB"},
		{"ip link add loose type veth; rdma link delete rxe0; rdma link add rxe1 type rxe netdev loose", "port: it has no active RDMA port"},
	} {
		l.SSH(t, "node01", shell.Line("sudo sh -ec", rung[0])).Exits(0)
		faults := Run(t, "validate", l.Profile(), "--json").Exits(1).Events[event.Fault]()
		require.Len(t, faults, 1)
		assert.Contains(t, faults[0].Node+" "+faults[0].Rung+": "+faults[0].Reason, "node01 "+rung[1])
		assert.Less(t, faults[0].Seconds, 30.0)
	}
}

func TestVMBuildsDebiansNVIDIAModule(t *testing.T) {
	l := NewLab(t, 1, "--vm", "--os", "debian@12")
	profile := l.WriteProfile(t, "profile", Read(t, "testdata/real/driver.yaml"))
	want := event.Result{Status: event.Untested, Reason: "built, not loaded: no GPU"}
	for _, command := range [][]string{{"apply", "--yes", "--no-validate"}, {"check"}} {
		result := Run(t, append(command, profile, "--json")...).Exits(1).Summary().Nodes["node01"]
		result.Changed = 0
		require.Equal(t, want, result)
	}
	assert.Regexp(t, `^nvidia-current/535\S+, 6\.1\S+, x86_64: installed\n535\.\S+\n6\.1\.`,
		l.SSH(t, "node01", "sudo dkms status -k $(uname -r); sudo modinfo -F version nvidia-current; sudo modinfo -F vermagic nvidia-current").Text())
}

// driver is a stand-in for NVIDIA's, which real DKMS builds, and whose package succeeds whatever comes of that.
func driver(version, source string) standin.Package {
	dir := "/usr/src/nvidia-" + version + "/"
	return standin.Package{Name: "nvidia-open", Version: version + "-1", Fields: "Depends: dkms", Files: standin.Files{
		dir + "dkms.conf":  "PACKAGE_NAME=nvidia\nPACKAGE_VERSION=" + version + "\nBUILT_MODULE_NAME[0]=nvidia\nDEST_MODULE_LOCATION[0]=/updates\n",
		dir + "Makefile":   "obj-m := nvidia.o\n",
		dir + "nvidia.c":   "#include <linux/module.h>\nMODULE_LICENSE(\"GPL\");\nMODULE_VERSION(\"" + version + "\");\n" + source + "\n",
		"/DEBIAN/postinst": standin.Stub("dkms install nvidia/" + version + " || true"),
	}}
}

func TestVMsReboot(t *testing.T) {
	l, site := NewLab(t, 1, "--vm", "--os", "debian@12"), standin.New(t)
	const repository = nvidia + "cuda/repos/debian12/x86_64/"
	site.Publish(site.Key, repository+"3bf863cc.pub")
	site.Apt(site.Key, repository, "", driver("580.1", "#error this kernel is too new"))
	Write(t, l.Path("site.yaml"), site.Catalog())
	write := func(stack string) string {
		return Write(t, l.Profile(), "version: 1\ncatalog: site.yaml\nssh: {config: ./ssh_config}\nnodes: {head: head, compute: 'head,node01'}\n"+stack)
	}
	profile := write(Read(t, "testdata/stand-in/driver.yaml") + "  packages: [" + slurmPackages + "]\n")
	apply := func(t *testing.T, flags ...string) Result {
		return Run(t, append([]string{"apply", profile, "--yes", "--no-validate", "--json"}, flags...)...).Exits(1)
	}
	root := func(t *testing.T, host, command string) string { return l.SSH(t, host, "sudo "+command).Text() }
	bootID := func(t *testing.T, host string) string { return root(t, host, "cat /proc/sys/kernel/random/boot_id") }
	const done = "built, not loaded: no GPU"
	chapter := func(name string, run func(*testing.T)) { require.True(t, t.Run(name, run)) }

	chapter("missing headers are a blocker", func(t *testing.T) {
		root(t, "node01", "touch /boot/vmlinuz-9.9.9-amd64")
		defer root(t, "node01", "rm /boot/vmlinuz-9.9.9-amd64")
		assert.Contains(t, Run(t, "plan", profile).Exits(1).Stdout, "no headers for the next kernel 9.9.9-amd64")
	})
	chapter("a module that does not build fails the node, with the log", func(t *testing.T) {
		result := apply(t)
		assert.Regexp(t, "^driver build: nvidia did not build for .*#error this kernel is too new.*make.log", result.Summary().Nodes["node01"].Reason)
		assert.Contains(t, result.Stdout, `"line":"make: *** [`)
		assert.Contains(t, root(t, "node01", "dpkg -s nvidia-open"), "ok installed")
	})
	startSlurm(t, l, "node01")
	for _, host := range []string{"head", "node01"} {
		root(t, host, "sed -i /#error/d /usr/src/nvidia-580.1/nvidia.c")
		root(t, host, "modprobe nouveau")
	}
	chapter("a node with a job is skipped", func(t *testing.T) {
		job := l.SSH(t, "head", "sbatch --parsable -o /dev/null --wrap 'sleep 900'").Text()
		Until(t, func() bool { return l.SSH(t, "node01", "pgrep -x sleep").Code == 0 }, func() string { return "the job starts" })
		node := apply(t, "--reboot", "--nodes", "node01").Summary().Nodes["node01"]
		assert.Equal(t, event.Result{Status: event.Skipped, Reason: "it is running a Slurm job; apply again when it is idle, or with --force"}, node)
		l.SSH(t, "head", "scancel "+job).Exits(0)
		Until(t, func() bool { return l.SSH(t, "node01", "pgrep -f '^slurmstepd: .[0-9]'").Code == 1 }, func() string { return "the job ends" })
	})
	first := map[string]string{"head": bootID(t, "head"), "node01": bootID(t, "node01")}
	chapter("without consent it is pending, and drained", func(t *testing.T) {
		for name, node := range apply(t).Summary().Nodes {
			assert.Equal(t, event.Pending, node.Status, node.Reason)
			assert.Equal(t, first[name], bootID(t, name))
		}
		assert.Equal(t, "drained hpcsetup", root(t, "head", "sinfo -ho '%T %E'"))
	})
	chapter("a damaged initramfs stops the canary, and the canary the rest", func(t *testing.T) {
		root(t, "node01", "sh -c 'cp -p /boot/initrd.img-$(uname -r) /root/good; echo >/boot/initrd.img-$(uname -r)'")
		nodes := apply(t, "--reboot").Summary().Nodes
		assert.Contains(t, nodes["node01"].Reason, "is damaged, so the node was not rebooted")
		assert.Equal(t, event.Pending, nodes["head"].Status)
		root(t, "node01", "sh -c 'mv /root/good /boot/initrd.img-$(uname -r)'")
	})
	chapter("it reboots, the head last, and finishes", func(t *testing.T) {
		result := apply(t, "--reboot")
		for name, node := range result.Summary().Nodes {
			assert.Equal(t, done, node.Reason)
			assert.NotEqual(t, first[name], bootID(t, name))
		}
		assert.Less(t, strings.Index(result.Stdout, `"node":"node01","step":"mounts","done":true`), strings.Index(result.Stdout, "rebooting head"))
		assert.NotContains(t, root(t, "node01", "lsmod"), "nouveau")
	})
	chapter("so does a run that was killed during the reboot, and a lost mount is named", func(t *testing.T) {
		root(t, "node01", "sh -c 'modprobe nouveau; mount -t tmpfs scratch /mnt'")
		before := bootID(t, "node01")
		killed := exec.CommandContext(t.Context(), Program, "apply", profile, "--yes", "--no-validate", "--reboot")
		require.NoError(t, killed.Start())
		Until(t, func() bool { return l.SSH(t, "node01", "true").Code != 0 }, func() string { return "it goes down" })
		require.NoError(t, killed.Process.Kill())
		require.Error(t, killed.Wait())

		result := apply(t, "--reboot")
		assert.Contains(t, result.Stdout, "node01 was told to reboot")
		assert.NotContains(t, result.Stdout, "rebooting node01")
		assert.Contains(t, result.Summary().Nodes["node01"].Reason, "/mnt did not come back after the reboot")
		assert.NotEqual(t, before, bootID(t, "node01"))
		root(t, "node01", "mount -t tmpfs scratch /mnt")
		assert.Equal(t, done, apply(t).Summary().Nodes["node01"].Reason)
	})
	chapter("check sees a next kernel that lacks the module", func(t *testing.T) {
		root(t, "node01", "touch /boot/vmlinuz-9.9.9-amd64")
		defer root(t, "node01", "rm /boot/vmlinuz-9.9.9-amd64")
		assert.Contains(t, Run(t, "check", profile, "--nodes", "node01").Exits(3).Stdout, "there is no nvidia module for the next kernel, 9.9.9-amd64")
	})
	chapter("it is resumed once it is accepted", func(t *testing.T) {
		assert.Contains(t, root(t, "head", "sinfo -ho %T"), "drained")
		Run(t, "apply", write("stack: {mpi: none}\n"), "--yes", "--no-validate").Exits(0)
		assert.Contains(t, root(t, "head", "sinfo -ho %T"), "idle")
	})
}
