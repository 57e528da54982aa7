package text

import (
	"fmt"

	"github.com/hpcsetup/hpcsetup/profiles/facts"
	"github.com/hpcsetup/hpcsetup/profiles/hostlist"
)

// Machines describes the nodes that answered, with those that are alike on one line.
func Machines(names []string, nodes []facts.Node, width int) []string {
	indexes := make([]int, len(nodes))
	for i := range indexes {
		indexes[i] = i
	}
	var lines []string
	for _, group := range groupBy(indexes, func(i int) string {
		n := nodes[i]
		return fmt.Sprintf("%s on %s, %s, %s, %s", n.OS, n.Arch, Count(n.CPUs, "CPU"), Count(len(n.GPUs), "GPU"), Count(max(len(n.Adapters), len(n.Ports)), "RDMA adapter"))
	}) {
		var alike []string
		for _, i := range group.items {
			alike = append(alike, names[i])
		}
		lines = append(lines, Hang(Good.Bold(true).Render(hostlist.Fold(alike))+"  ", group.key, width)...)
	}
	return lines
}
