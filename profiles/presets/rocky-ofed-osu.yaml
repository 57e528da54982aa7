# The OSU benchmarks on MLNX_OFED 5.6, with its own UCX and Open MPI.
stack:
  os: rocky@8.6
  gcc: "9"
  cuda: none
  ofed: mlnx@5.6-2.0.9.0
  ucx: ofed-ucx@1.13.0
  mpi: ofed-openmpi@4.1.4rc1
  osu: {use: "7.4", from: source}
  repositories: [epel, crb]
  packages: [dnf-plugins-core, make, gdb, wget, numactl-devel, which]
