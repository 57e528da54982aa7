package probe

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/profiles/facts"
	"github.com/hpcsetup/hpcsetup/profiles/resolve"
	"github.com/hpcsetup/hpcsetup/remote/shell"
	"github.com/hpcsetup/hpcsetup/steps"
)

// probed runs the real probe on a tree of testdata, with some more lines.
func probed(t *testing.T, tree, system string, more ...string) facts.Node {
	t.Helper()
	text, err := os.ReadFile("testdata/" + tree + ".txt")
	require.NoError(t, err)
	root := t.TempDir()
	for _, line := range append(strings.Split(strings.TrimSpace(string(text)), "\n"), more...) {
		path, content, _ := strings.Cut(line, " ")
		path = filepath.Join(root, strings.TrimSuffix(path, ":"))
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			require.NoError(t, os.Symlink(target, path))
		} else if binary, _ := strconv.Unquote(`"` + content + `"`); binary != content {
			require.NoError(t, os.WriteFile(path, []byte(binary), 0o600))
		} else {
			require.NoError(t, os.WriteFile(path, []byte(content+"\n"), 0o600))
		}
	}
	output, err := exec.CommandContext(t.Context(), "sh", "-euc", functions+shell.Set("root", root)+"grubby() { false; }; probe_devices; probe_kernel").Output()
	require.NoError(t, err)
	node := parse(string(output))
	node.Hostname, node.OS, node.Arch = "gpu01", system, "x86_64"
	return node
}

// planned returns a bare compute node's steps, and the resolver that led to them.
func planned(t *testing.T, node facts.Node, keys string) ([]steps.Step, resolve.Resolver) {
	t.Helper()
	known, err := catalog.Load()
	require.NoError(t, err)
	profile := &profiles.Profile{}
	require.NoError(t, profiles.Decode("test", []byte("{"+keys+"}"), profile))
	lock, _ := profile.LoadLock()
	lock.Roster = []profiles.Member{{Name: "gpu01", Address: "10.1.2.3"}}
	resolver := resolve.Resolver{Catalog: known, Profile: profile, Lock: lock, Nodes: []facts.Node{node}, Conda: true}
	stack, err := resolver.Resolve()
	require.NoError(t, err)
	cluster := steps.Cluster{Catalog: known, Profile: profile, Stack: stack, Lock: lock, Locate: func(d profiles.Download) string { return d.URL }}
	all := cluster.On(node, steps.Role{Name: "gpu01", IsCompute: true}).Own()
	var gaps []steps.Gap
	for _, step := range all {
		if _, isReboot := step.Want.(steps.Reboot); !isReboot && step.Name != "mounts" {
			gaps = append(gaps, steps.Gap{Step: step})
		}
	}
	return steps.Todo(all, gaps), resolver
}

func TestTreesAreRead(t *testing.T) {
	node := probed(t, "a100-cx6", "rocky@9.6")
	assert.Equal(t, []facts.Device{{Address: "0000:c1:00.0", ID: "101b", Width: 8, MaxWidth: 16}}, node.Adapters)
	assert.Contains(t, strings.Join(steps.Cluster{Catalog: &catalog.Catalog{}, Profile: &profiles.Profile{}}.On(node, steps.Role{}).Notes(), ""), "0000:c1:00.0 has 8 of its 16 PCIe lanes")
	assert.Equal(t, []facts.Port{{Device: "mlx5_0", Number: 1, Address: "0000:c1:00.0", State: "INIT", Layer: "InfiniBand", Rate: 200e9}}, node.Ports)
	assert.Equal(t, "550.90.07", node.Driver)
	assert.InDelta(t, 54.3e9, probed(t, "v100-cx3", "").Ports[0].Rate, 0.1e9)
	blackwell := probed(t, "b200-cx7", "")
	assert.Equal(t, []int{1, 1, 1}, []int{blackwell.Switches, len(blackwell.Adapters), len(blackwell.Ports)}, "a switch's bridge is no adapter")
	desktop := probed(t, "rtx4090-desktop", "")
	assert.Len(t, desktop.GPUs, 1)
	assert.Equal(t, facts.Kernel{Running: "6.8.0-60-generic", Next: "6.8.0-60-generic", BootID: "1", SecureBoot: true, Nouveau: true}, desktop.Kernel)
}

func TestHardwareLeadsToTheRightOffersAndPackages(t *testing.T) {
	for _, c := range []struct {
		tree, system, keys string
		// order is the kernel's side of the plan.
		packages, order, refused string
	}{
		{"v100-cx3", "rocky@9.6", "", "kernel-devel=5.14.0-570.12.1.el9_6 rdma-core cuda-drivers=580.* cuda-toolkit-12-9",
			"headers, driver build, nouveau, initramfs, reboot, GPUs, persistence, CUDA kernel, ports", "nvidia-open@580 13.0 doca@3.2.3 mlnx@24.10-4.1.4.0"},
		{"a100-cx6", "rocky@9.6", "", "doca-ofed-userspace=3.2.3* mlnx-ofa_kernel-dkms cuda-toolkit-12-9",
			"headers, kmods build, initramfs, reboot, GPUs, CUDA kernel, ports", "10.0 mlnx@5.8-7.0.6.1"},
		{"a100-cx6", "rocky@9.6", "stack: {cuda: 13.0, ofed: mlnx@24.10}", "kmod-mlnx-ofa_kernel nvidia-open=580.* cuda-toolkit-13-0",
			"headers, kmods build, driver build, nouveau, initramfs, reboot, GPUs, peermem, persistence, CUDA kernel, ports", "dkms"},
		{"h100-nvswitch-cx7", "rocky@9.6", "", "nvidia-open=580.* nvidia-fabricmanager=580.* cuda-toolkit-13-3 mlnx-ofa_kernel-dkms",
			"headers, kmods build, driver build, nouveau, initramfs, reboot, GPUs, Fabric Manager, peermem, persistence, CUDA kernel, ports", "11.7"},
		{"b200-cx7", "ubuntu@24.04", "", "linux-headers-6.8.0-60-generic linux-headers-6.8.0-100-generic mlnx-ofed-kernel-dkms nvidia-open=580.* nvidia-fabricmanager=580.* nvlsm",
			"headers, kmods build, driver build, nouveau, initramfs, reboot, GPUs, Fabric Manager, peermem, persistence, CUDA kernel, ports", "nvidia@580 12.6"},
		{"rtx4090-desktop", "ubuntu@24.04", "", "linux-modules-nvidia-580-server-open-6.8.0-60-generic nvidia-driver-580-server-open",
			"driver build, nouveau, initramfs, reboot, GPUs, CUDA kernel", "10.0"},
	} {
		t.Run(c.tree+" "+c.keys, func(t *testing.T) {
			plan, resolver := planned(t, probed(t, c.tree, c.system), c.keys)
			var packages, order, refused []string
			for _, step := range plan {
				want, _ := steps.InTransaction(step)
				packages = append(packages, want.Names...)
				if slices.Contains(strings.Split("headers,kmods build,driver build,nouveau,initramfs,reboot,GPUs,Fabric Manager,peermem,persistence,CUDA kernel,ports", ","), step.Name) {
					order = append(order, step.Name)
				}
				assert.Empty(t, step.Blocker)
				assert.NotContains(t, step.Requires, "require_enrolled_key")
			}
			assert.Subset(t, packages, strings.Fields(c.packages))
			assert.Equal(t, strings.Contains(c.order, "Fabric"), strings.Contains(strings.Join(packages, " "), "fabric"))
			assert.Equal(t, c.order, strings.Join(order, ", "))
			for _, key := range []string{"ofed", "kmods", "driver", "cuda"} {
				offers, err := resolver.Offers(key)
				require.NoError(t, err)
				for _, offer := range offers {
					if offer.Clash != "" {
						refused = append(refused, offer.Choice.Use)
					}
				}
			}
			assert.Subset(t, refused, strings.Fields(c.refused))
		})
	}
}

func TestWhatStandsInTheWayIsABlocker(t *testing.T) {
	objections := func(keys string, lines ...string) (all string) {
		plan, _ := planned(t, probed(t, "h100-nvswitch-cx7", "rocky@9.6", lines...), keys)
		for _, step := range plan {
			all += step.Blocker + step.Requires[strings.LastIndex(step.Requires, "}")+1:]
		}
		return all
	}
	assert.Contains(t, objections("", "usr/bin/nvidia-uninstall:"), "remove it with nvidia-uninstall")
	assert.Contains(t, objections("", "etc/crypttab: root UUID=1 none luks"), "would then wait for a disk passphrase")
	assert.NotContains(t, objections("", "etc/crypttab: root UUID=1 none tpm2-device=auto"), "passphrase")
	assert.Contains(t, objections("", `sys/firmware/efi/efivars/SecureBoot-1: \x06\x00\x00\x00\x01`), "require_enrolled_key")
	assert.NotContains(t, objections("", `sys/firmware/efi/efivars/SecureBoot-1: \x06\x00\x00\x00\x00`), "require_enrolled_key")
	assert.Contains(t, objections("", "sys/module/ko2iblnd/refcnt: 1"), "set stack.breaks: [lustre]")
	assert.NotContains(t, objections("stack: {breaks: [lustre]}", "sys/module/ko2iblnd/refcnt: 1"), "lustre")
}

func TestAKernelOfTheSitesOwnGetsRebuiltModules(t *testing.T) {
	node := probed(t, "a100-cx6", "rocky@9.4")
	node.Kernel.Running, node.Kernel.Next = "6.1.90-1.el9.elrepo.x86_64", "6.1.90-1.el9.elrepo.x86_64"
	plan, _ := planned(t, node, "stack: {ofed: mlnx@24.10}, fabric: {ipoib: 172.16.0.0/16}")
	built := plan[slices.IndexFunc(plan, func(step steps.Step) bool { return step.Name == "kmods" })].Made()
	assert.Contains(t, built.Build, "KVERSION 6.1.90-1.el9.elrepo.x86_64")
	assert.Contains(t, plan[len(plan)-1].Want.Apply(), "put_ipoib 172.16.2.3/16")
}
