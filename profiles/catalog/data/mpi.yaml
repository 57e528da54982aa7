entries:
- component: mpi
  name: mvapich
  title: MVAPICH
  from: conda-forge
  launcher: hydra
  conda: ["mvapich={version}"]
  programs: &hydra-programs ["mpi*", "hydra_*", "ucx_*", "fi_*"]
  # The wrappers would otherwise call conda-forge's compilers, which the prefix does not hold.
  env: &hydra-compilers {MPICH_CC: gcc, MPICH_CXX: g++, MPICH_FC: gfortran}
  paths: &bin {PATH: "{prefix}/bin"}
  versions:
  - {version: "4.1", note: comes with the OSU benchmarks}
  - "4.0"

- component: mpi
  name: openmpi
  title: Open MPI
  from: distro
  launcher: openmpi
  packages: [openmpi-bin]
  dev: [libopenmpi-dev]
  links:
    mpicc: /usr/bin/mpicc.openmpi
    mpicxx: /usr/bin/mpicxx.openmpi
    mpifort: /usr/bin/mpifort.openmpi
    mpiexec: /usr/bin/mpiexec.openmpi
    mpirun: /usr/bin/mpirun.openmpi
  paths: *bin
  versions:
  - {version: 5.0.7, os: [debian@13]}
  - {version: 4.1.4, os: [debian@12], links: {orted: /usr/bin/orted}}

- component: mpi
  name: openmpi
  title: Open MPI
  from: conda-forge
  launcher: openmpi
  conda: ["openmpi={version}"]
  programs: ["mpi*", "ompi*", "opal*", "orte*", "osh*", "shmem*", "prte*", prun, pterm, "pmix*", "ucx_*", "ucc_*"]
  env: {OMPI_CC: gcc, OMPI_CXX: g++, OMPI_FC: gfortran}
  paths: *bin
  versions: [5.0.11, 5.0.10, 5.0.8, 4.1.6]

- component: mpi
  name: mpich
  title: MPICH
  from: distro
  launcher: hydra
  packages: [mpich]
  dev: [libmpich-dev]
  links:
    mpicc: /usr/bin/mpicc.mpich
    mpicxx: /usr/bin/mpicxx.mpich
    mpifort: /usr/bin/mpifort.mpich
    mpiexec: /usr/bin/mpiexec.mpich
    mpirun: /usr/bin/mpirun.mpich
    hydra_pmi_proxy: /usr/bin/hydra_pmi_proxy
  paths: *bin
  versions:
  - {version: 4.2.1, os: [debian@13]}
  - {version: 4.0.2, os: [debian@12]}

- component: mpi
  name: mpich
  title: MPICH
  from: conda-forge
  launcher: hydra
  conda: ["mpich={version}"]
  programs: *hydra-programs
  env: *hydra-compilers
  paths: *bin
  versions: [5.0.2, 4.3.2, 4.2.3]
