package inventory

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hpcsetup/hpcsetup/profiles/hostlist"
)

func parse(name, text string, q Query) (string, error) {
	q.Include = func(path string) (string, error) {
		if more, ok := map[string]string{"nodes.conf": "NodeName=n3\n", "loop.conf": "Include loop.conf"}[path]; ok {
			return more, nil
		}
		return "", errors.New("no such file")
	}
	hosts, err := Parse(name, text, q)
	var words []string
	for _, h := range hosts {
		words = append(words, strings.TrimSuffix(h.Name+"="+h.Destination(), "="+h.Name))
	}
	return strings.Join(words, " "), err
}

const (
	ini = `# The cluster
[login]
head ansible_host=10.0.0.1
[gpu]
n[1:2] ansible_port=2222 ansible_password="not kept" ; two so far
[cpu]
c-[a:b]:2200
[compute:children]
gpu
cpu
[compute:vars]
ansible_user = ops
[cpu:vars]
ansible_user=root
`
	yml = `all:
  vars: {ansible_user: ops}
  children:
    login:
      hosts:
        head: &far {ansible_host: "fd00::1", ansible_port: 2222}
    gpu:
      hosts:
        n[08:12:2]:
        n9: {<<: *far, ansible_user: root}
`
	slurm = `ClusterName=alpha # NodeName=ghost
NodeName=DEFAULT CPUs=4
nodename=n[1-2] NodeHostname=host[1-2] \
  NodeAddr=10.0.0.[1-2] State=UNKNOWN
NodeName=later[1-9] State=FUTURE
Include nodes.conf
NodeSet=last Nodes=n3
PartitionName=all Nodes=ALL
PartitionName=some Nodes=n1,last
`
	table = "Alpha's nodes,,\n\nRack,Host name,Model\nA,n1,\"R760, 2U\"\n,,\nA, n2 ,R760\nTotal,2,\n"
)

func TestEachForm(t *testing.T) {
	for _, c := range []struct{ text, group, column, want string }{
		{text: "# mine\nn1 slots=4 max_slots=8\nn1:2\n\nn2\t4\nn[3-4] # new\n::1\n", want: "n1 n2 n3 n4 ::1"},
		{text: "n1, n2,n3\n", want: "n1 n2 n3"},
		{text: "Hostname\nn1\nnode\n", want: "n1 node"},
		{text: table, want: "n1 n2"},
		{text: "sep=;\nName;Hostname\nFirst one;n1\n", want: "n1"},
		{text: "Rack\tRechner\nA\tn1\n", column: "rechner", want: "n1"},
		{text: ini, group: "compute", want: "n1=ops@n1:2222 n2=ops@n2:2222 c-a=root@c-a:2200 c-b=root@c-b:2200"},
		{text: ini, group: "login", want: "head=10.0.0.1"},
		{text: "n[01:02]\n", want: "n01 n02"},
		{text: yml, group: "gpu", want: "n08=ops@n08 n10=ops@n10 n12=ops@n12 n9=root@[fd00::1]:2222"},
		{text: slurm, want: "n1=host1 n2=host2 n3"},
		{text: slurm, group: "some", want: "n1=host1 n3"},
	} {
		for _, text := range []string{c.text, strings.ReplaceAll(c.text, "\n", "\r\n"), strings.TrimSuffix(c.text, "\n")} {
			got, err := parse("nodes", text, Query{Group: c.group, Column: c.column})
			require.NoError(t, err, text)
			assert.Equal(t, c.want, got)
		}
	}
}

func TestWhatIsAmbiguousOrTooLargeIsRefused(t *testing.T) {
	bomb := "a0: &a0 {hosts: {n1: }}\n"
	for i := 1; i < 30; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d {children: {x: *a%d, y: *a%[2]d, z: *a%[2]d}}\n", i, i-1)
	}
	for text, cause := range map[string]string{
		"10.0.0.1 n1\n":                           `line 1: "10.0.0.1 n1" could be several nodes`,
		"A,n1,R760\n":                             `head the nodes' column "hostname"`,
		"host,rack\nn1,A\n,B\n":                   `line 3: "" under "host" is not one name`,
		"n1\n-oProxyCommand=x\n":                  "line 2",
		"n1\n$(reboot)\n":                         "line 2",
		"n[1-999999999]\n":                        "more than 100000",
		"[a]\nn[1:999999999]\n":                   "more than 100000",
		"[a]\nn[1:999][1:999][1:999]\n":           "more than 100000",
		"[a]\nn1 ansible_host=-oProxyCommand=x\n": "not a host name",
		"[a]\nn1 ansible_host={{ address }}\n":    "not a host name",
		ini:                                       "several groups (compute, cpu, gpu, login)",
		"all:\n  hosts: [n1, n2]\n":               "line 2: in an Ansible inventory, hosts takes",
		"ClusterName=a\nInclude loop.conf\n":      "includes itself",
		"ClusterName=a\nInclude gone.conf\n":      "line 2: the included gone.conf: no such file",
		"NodeName=\nNodeName=n2\n":                "line 1: write the nodes as in",
		"NodeName=n1 n2\n":                        "line 1: write the nodes as in",
		"PK\x03\x04":                              "save it as CSV",
		"# nothing\n":                             "names no node",
		bomb:                                      "aliases expand",
	} {
		_, err := parse("nodes", text, Query{})
		assert.ErrorContains(t, err, cause, text)
	}
}

func TestAnyListReadsAlikeInEveryForm(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var names []string
		for range 1 + random.IntN(30) {
			names = append(names, fmt.Sprintf("%s%0*d%s", []string{"n", "gpu-", "r1n"}[random.IntN(3)], random.IntN(4), random.IntN(40), []string{"", ".ib"}[random.IntN(2)]))
		}
		names, _ = hostlist.Expand(names...)
		each := func(format string) (text string) {
			for _, name := range names {
				text += fmt.Sprintf(format, name) + strings.Repeat("\n", random.IntN(2)+1)
			}
			return text
		}
		for _, text := range []string{
			each("%s slots=2"), "rack;node\n" + each("A;%s"), "[gpu]\n" + each("%s x=1"), "gpu:\n  hosts:\n" + each("    %s:"),
			each("NodeName=%s CPUs=2"), "NodeName=" + hostlist.Fold(names),
		} {
			got, err := parse("nodes", text, Query{})
			require.NoError(t, err, text)
			require.ElementsMatch(t, names, strings.Fields(got), text)
		}
	}
}

func FuzzOnlyHostNamesComeOut(f *testing.F) {
	for _, seed := range []string{ini, yml, slurm, table, "n1:4\nn[2-3]"} {
		f.Add(seed, "")
		f.Add(seed, "gpu")
	}
	f.Fuzz(func(t *testing.T, text, group string) {
		hosts, err := Parse("nodes", text, Query{Group: group, Include: func(string) (string, error) { return text, nil }})
		assert.Equal(t, err == nil, len(hosts) > 0)
		for _, h := range hosts {
			assert.True(t, hostlist.Valid(h.Name), h.Name)
			assert.NotRegexp(t, `^-|\s`, h.Destination())
		}
	})
}
