package resolve

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/profiles/facts"
)

// PCI device ids.
var (
	k80, v100, a100, h100, b300 = []facts.Device{{ID: "102d"}}, []facts.Device{{ID: "1db5"}}, []facts.Device{{ID: "20b2"}}, []facts.Device{{ID: "2330"}}, []facts.Device{{ID: "3182"}}
	cx3, cx6, cx8               = []facts.Device{{ID: "1003"}}, []facts.Device{{ID: "101b"}}, []facts.Device{{ID: "1023"}}
)

func resolver(t *testing.T, os, stack string, nodes ...facts.Node) Resolver {
	t.Helper()
	known, err := catalog.Load()
	require.NoError(t, err)
	profile := &profiles.Profile{}
	require.NoError(t, profiles.Decode("test", []byte("stack: {"+stack+"}"), profile))
	lock, _ := profile.LoadLock()
	nodes = append([]facts.Node{{}}, nodes...) // a head with no hardware
	for i := range nodes {
		nodes[i].Hostname, nodes[i].OS, nodes[i].Arch = fmt.Sprint("n", i), os, cmp.Or(nodes[i].Arch, "x86_64")
	}
	return Resolver{Catalog: known, Profile: profile, Lock: lock, Nodes: nodes, Conda: true}
}

func resolved(t *testing.T, r Resolver) string {
	t.Helper()
	stack, err := r.Resolve()
	require.NoError(t, err)
	r.Pin(stack)
	var ids []string
	for _, part := range stack.Parts {
		ids = append(ids, strings.Replace(part.ID(), " from ", ":", 1))
	}
	return strings.Join(ids, " ")
}

func TestTheHardwareDecidesWhatIsProposed(t *testing.T) {
	const built = " ucx@1.20.1:source openmpi@5.0.10:source osu@7.5.2:source"
	for _, c := range []struct {
		os, stack string
		nodes     []facts.Node
		want      string
	}{
		{"debian@13", "", nil, "mvapich@4.1:conda-forge osu@7.5:conda-forge"},
		{"rocky@9.6", "", []facts.Node{{GPUs: h100, Adapters: cx6}}, "doca@3.2.3:vendor cuda@13.3:vendor" + built},
		{"rocky@9.6", "", []facts.Node{{GPUs: h100, Adapters: cx6}, {GPUs: v100}}, "doca@3.2.3:vendor cuda@12.9:vendor" + built},
		{"rocky@9.6", "", []facts.Node{{Adapters: cx3}}, "inbox:distro" + built},
		{"ubuntu@22.04", "mpi: none", []facts.Node{{GPUs: k80}}, "cuda@11.8:vendor"},
		{"ubuntu@24.04", "mpi: none", []facts.Node{{GPUs: a100, Driver: "550.54.15"}}, "cuda@12.9:vendor"},
		{"debian@13", "cuda: 12.6, mpi: none", nil, "gcc@13:distro cuda@12.6:conda-forge"},
		{"rocky@9.6", "", []facts.Node{{GPUs: h100, PMI: []string{"none", "pmi2"}}}, "cuda@13.3:vendor mpich@5.0.1:source osu@7.5.2:source"},
		{"rocky@9.6", "mpi: ofed-openmpi", []facts.Node{{Adapters: cx6}}, "doca@3.2.3:vendor ofed-ucx:vendor ofed-openmpi:vendor osu@7.5.2:source"},
		{"rocky@9.6", "", []facts.Node{{GPUs: h100, Adapters: cx6, Arch: "aarch64"}}, "doca@3.2.3:vendor cuda@13.3:vendor" + built},
		{"debian@13", "mpi: {use: openmpi@5.0.12, url: /new.tar}, osu: none", nil, "openmpi@5.0.12:source"},
	} {
		assert.Equal(t, c.want, resolved(t, resolver(t, c.os, c.stack, c.nodes...)))
	}
}

func TestARefusalNamesBothSidesAndAWayOut(t *testing.T) {
	for _, c := range []struct {
		os, stack string
		node      facts.Node
		want      string
	}{
		{"rocky@9.6", "cuda: 13.0", facts.Node{GPUs: v100},
			"stack.cuda: CUDA 13.0 from vendor needs a GPU of compute capability >=7.5 <=12.1, and n1 has Volta GPUs (7.0); the nearest that works is cuda: 12.9 from vendor"},
		{"rocky@9.6", "cuda: 12.8", facts.Node{GPUs: b300}, "n1 has Blackwell GPUs (10.3); the nearest that works is cuda: 12.9 from vendor"},
		{"rocky@9.6", "cuda: 13.0", facts.Node{GPUs: a100, Driver: "535.104.05"}, "needs a GPU driver >=580, and n1 runs driver 535.104.05"},
		{"debian@13", "gcc: none, cuda: 12.6", facts.Node{}, "needs gcc >=6 <=13, and Debian 13 has 14; the nearest that works is cuda: 12.8 from conda-forge, or else gcc: 13 from distro"},
		{"rocky@9.6", "cuda: 13.0, ucx: {use: 1.18.1, from: source}", facts.Node{},
			"UCX 1.18.1 from source needs cuda <=12, and the stack has CUDA 13.0; the nearest that works is ucx: 1.19.1 from source, or else cuda: 12.9 from conda-forge"},
		{"rocky@9.4", "ofed: mlnx@24.10", facts.Node{Adapters: cx8}, "n1 has a ConnectX-8; the nearest that works is ofed: doca@3.2.3 from vendor"},
		{"rocky@8.10", "ofed: mlnx@5.6", facts.Node{}, "needs a system release <=8.6, and n0 runs 8.10; the nearest that works is ofed: mlnx@5.8-7.0.6.1 from vendor"},
		{"rocky@9.6", "ofed: doca, mpi: {use: openmpi, from: distro}", facts.Node{}, "does not work with DOCA-OFED 3.2.3 from vendor"},
		{"ubuntu@24.04", "mpi: {use: mpich, from: distro}", facts.Node{}, "starts every process as rank 0 of 1 on Ubuntu 24.04"},
		{"rocky@9.6", "mpi: openmpi@5.0.10", facts.Node{PMI: []string{"none", "pmi2"}}, "is started by pmix, and Slurm offers only none, pmi2"},
		{"rocky@9.6", "mpi: intel-mpi", facts.Node{Arch: "aarch64"}, "is only for x86_64, and there are aarch64 nodes"},
		{"debian@13", "cuda: none, cudnn: '9'", facts.Node{}, "needs cuda, which the stack leaves off"},
		{"ubuntu@18.04", "cuda: '10.0', pip: [numpy], extras: [singa]", facts.Node{GPUs: a100}, "n1 has Ampere GPUs (8.0)"},
	} {
		_, err := resolver(t, c.os, c.stack, c.node).Resolve()
		assert.ErrorContains(t, err, c.want)
	}
}

func TestTheLockHoldsUntilARequestIsEdited(t *testing.T) {
	r := resolver(t, "rocky@9.6", "", facts.Node{GPUs: v100, Adapters: cx6})
	first := resolved(t, r)
	r.Nodes[1].GPUs = h100
	assert.Equal(t, first, resolved(t, r), "a newer CUDA would now fit")
	r.Profile.Stack.OSU.Use = "7.4"
	assert.Equal(t, strings.Replace(first, "7.5.2", "7.4", 1), resolved(t, r))
	r.Nodes[1].GPUs = k80
	_, err := r.Resolve()
	assert.ErrorContains(t, err, "CUDA 12.9 from vendor needs a GPU", "it is never substituted")
}

// Each term of each rule is tried just below, at and just above its bound.
func TestBothSidesOfEveryRule(t *testing.T) {
	base := resolver(t, "rocky@9.6", "")
	accepts := map[string][3]bool{"<": {true}, "<=": {true, true}, "=": {1: true}, ">=": {false, true, true}, ">": {2: true}, "<>": {true, false, true}}
	tried := 0
	for _, entry := range base.Catalog.Entries {
		for _, rules := range append([]catalog.Entry{entry}, entry.When...) {
			for name, rule := range rules.Requires {
				for term := range strings.FieldsSeq(rule) {
					bound := strings.TrimLeft(term, "<>=")
					if bound == term { // a product
						assert.True(t, allows(t, base, name, term, term), term)
						assert.False(t, allows(t, base, name, term, "other@1"), term)
						continue
					}
					cut := strings.LastIndex(bound, ".") + 1
					last, _ := strconv.Atoi(bound[cut:])
					for side, want := range accepts[strings.TrimSuffix(term, bound)] {
						if version := bound[:cut] + strconv.Itoa(last+side-1); last+side > 0 {
							assert.Equal(t, want, allows(t, base, name, term, version), "%s: %s %s at %s", entry.ID(), name, term, version)
							tried++
						}
					}
				}
			}
		}
	}
	assert.Greater(t, tried, 500)
}

// allows puts a version where a rule of that name looks, and reports whether an entry with only that rule fits.
func allows(t *testing.T, r Resolver, name, term, version string) bool {
	known := catalog.Catalog{GPUs: []catalog.Device{{First: "1", Last: "1", Level: version}}}
	known.Adapters, r.Catalog = known.GPUs, &known
	node := facts.Node{OS: "rocky@" + version, Driver: version, Kernel: facts.Kernel{Running: version}, GPUs: []facts.Device{{ID: "1"}}, Adapters: []facts.Device{{ID: "1"}}}
	if node.Switches, _ = strconv.Atoi(version); version == "stock" {
		node.Kernel = facts.Kernel{Running: "5.14.0-427.el9.x86_64", Next: "5.14.0-427.13.1.el9_4.x86_64"}
	}
	r.Nodes = []facts.Node{node}
	stack := Stack{OS: node.OS, GCC: version, Glibc: version}
	s := search{Resolver: r, release: stack.Release, hardware: r.survey(stack.Release)}
	if s.traits(stack, name) == nil {
		require.Contains(t, append(profiles.Components, "onednn", "cmake"), name, "a rule on nothing can never refuse")
		product, number, _ := strings.Cut(version, "@")
		stack.Parts = []Part{{Component: name, Name: product, Version: cmp.Or(number, version)}}
	}
	return s.clash(stack, "x", Part{Component: "x", Requires: map[string]string{name: term}}) == nil
}
