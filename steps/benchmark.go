package steps

import "errors"

// Benchmark is how to run osu_bw with the cluster's MPI.
type Benchmark struct {
	// MPI is its label, and Launcher the kind of options that Mpiexec takes.
	MPI, Launcher  string
	Mpiexec, OSUBw string
	// Environment is shell that sets both up.
	Environment string
}

// Benchmark says how to run osu_bw, or why the stack cannot.
func (t Target) Benchmark() (Benchmark, error) {
	mpi, osu := t.part("mpi"), t.part("osu")
	if mpi.Component == "" || osu.Component == "" {
		return Benchmark{}, errors.New("the stack has no osu_bw to run; choose an MPI and the OSU benchmarks, or apply with --no-validate")
	}
	osuBw := osu.dir + "/libexec/osu-micro-benchmarks/mpi/pt2pt/osu_bw"
	if osu.Site {
		osuBw = osu.Paths["PATH"] + "/osu_bw"
	}
	return Benchmark{MPI: mpi.Label(), Launcher: mpi.Launcher, Mpiexec: mpi.dir + "/bin/mpiexec", OSUBw: osuBw, Environment: t.environment(mpi)}, nil
}
