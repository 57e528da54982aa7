package steps

import (
	"github.com/hpcsetup/hpcsetup/profiles/resolve"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

const osuBwPath = "libexec/osu-micro-benchmarks/mpi/pt2pt/osu_bw"

// osu is built with the chosen MPI's own wrappers: under another MPI's launcher, every rank would start alone.
func (t target) osu() []Step {
	part, ours := t.installs("osu")
	if !ours || part.Within != "" {
		return nil
	}
	return t.install(part, recipe{
		against:   []resolve.Part{t.Stack.Parts["mpi"]},
		configure: []string{"CC=mpicc", "CXX=mpicxx", "CFLAGS=-O3"},
		needs:     []string{"mpi"},
		verify:    shell.Line("verify_links", t.prefix(part)+"/"+osuBwPath),
	})
}
