entries:
- name: osu
  title: OSU benchmarks
  version: "7.5"
  from: conda-forge
  needs: [mpi]
  within: mpi
  requires: {mpi: mvapich@4.1}
  sources: {mpi: [conda-forge]}
  paths: &benchmarks
    PATH: "{prefix}/libexec/osu-micro-benchmarks/mpi/pt2pt:{prefix}/libexec/osu-micro-benchmarks/mpi/collective"

# Built with the chosen MPI's own wrappers: under another MPI's launcher, every rank would start alone.
- name: osu
  title: OSU benchmarks
  from: source
  needs: [mpi]
  url: https://mvapich.cse.ohio-state.edu/download/mvapich/osu-micro-benchmarks-{version}.tar.gz
  configure: [CC=mpicc, CXX=mpicxx, CFLAGS=-O3]
  paths: *benchmarks
  verify: ["verify_links {prefix}/libexec/osu-micro-benchmarks/mpi/pt2pt/osu_bw"]
  versions:
  - {version: 7.5.2, sha256: 618de3d0b1122f73a9229177d2da1e5cd62e431190580cb915f2605849cbbbdc}
  - {version: 7.5.1, sha256: 160d0d5e3c3cb022520ecb247e9875bb0973b1d3cadccd6c17624f8407c52e22}
  - {version: "7.5", sha256: 1cf84ac5419456202757a757c5f9a4f5c6ecd05c65783c7976421cfd6020b3b3}
  - {version: "7.4", sha256: 1edd0c2efa61999409bfb28740a7f39689a5b42b1a1b4c66d1656e5637f7cefc}
