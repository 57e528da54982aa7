package steps

import (
	"cmp"
	"errors"
	"path"
)

// Benchmark is how to run osu_bw with the cluster's MPI.
type Benchmark struct {
	// MPI is its label, and Launcher the kind of options that Mpiexec takes.
	MPI, Launcher  string
	Mpiexec, OSUBw string
	// AllReduce is that of nccl-tests, if the stack has them.
	AllReduce string
	// Environment is shell that sets them all up.
	Environment string
}

// Benchmark says how to run osu_bw, or why the stack cannot.
func (t Target) Benchmark() (Benchmark, error) {
	mpi, osu := t.part("mpi"), t.part("osu")
	if mpi.Component == "" || osu.Component == "" {
		return Benchmark{}, errors.New("the stack has no osu_bw to run; choose an MPI and the OSU benchmarks, or apply with --no-validate")
	}
	b := Benchmark{
		MPI: mpi.Label(), Launcher: mpi.Launcher, Environment: t.environment(mpi),
		Mpiexec: cmp.Or(mpi.Program, mpi.dir+"/bin/mpiexec"), OSUBw: cmp.Or(osu.Program, osu.dir+"/libexec/osu-micro-benchmarks/mpi/pt2pt/osu_bw"),
	}
	if tests := t.part("nccl-tests"); tests.Component != "" {
		b.AllReduce, b.Environment = tests.dir+"/bin/all_reduce_perf", t.environment(tests)
	}
	return b, nil
}

// OSU returns the path that another of the benchmarks has, given its group's folder.
func (b Benchmark) OSU(group, name string) string {
	dir := path.Dir(b.OSUBw)
	if path.Base(dir) == "pt2pt" {
		dir = path.Join(dir, "..", group)
	}
	return path.Join(dir, name)
}
