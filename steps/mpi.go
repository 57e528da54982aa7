package steps

import (
	"errors"

	"github.com/hpcsetup/hpcsetup/remote/shell"
)

func (t target) mpi() []Step {
	part, ours := t.installs("mpi")
	if !ours {
		return nil
	}
	return t.install(part, recipe{verify: shell.Line("verify_runs", t.prefix(part)+"/bin/mpiexec", "--version")})
}

// Benchmark is how to run osu_bw with the cluster's MPI.
type Benchmark struct {
	// MPI is its label, and Launcher the kind of options that Mpiexec takes.
	MPI, Launcher  string
	Mpiexec, OSUBw string
	// Environment is shell that sets both up.
	Environment string
}

// Benchmark says how to run osu_bw, or why the stack cannot.
func (c Cluster) Benchmark() (Benchmark, error) {
	mpi, hasMPI := c.Stack.Parts["mpi"]
	osu, hasOSU := c.Stack.Parts["osu"]
	if !hasMPI || !hasOSU {
		return Benchmark{}, errors.New("the stack has no osu_bw to run; choose an MPI and the OSU benchmarks, or apply with --no-validate")
	}
	osuBw := c.prefix(osu) + "/" + osuBwPath
	if osu.Site != "" {
		osuBw = osu.Paths["PATH"] + "/osu_bw"
	}
	return Benchmark{
		MPI: mpi.Label(), Launcher: mpi.Launcher, Mpiexec: c.prefix(mpi) + "/bin/mpiexec", OSUBw: osuBw,
		Environment: c.environment(mpi),
	}, nil
}
