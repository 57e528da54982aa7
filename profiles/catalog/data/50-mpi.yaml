repositories:
- {name: oneapi, os: [deb], url: "https://apt.repos.intel.com/oneapi/", suite: all main, keys: [https://apt.repos.intel.com/intel-gpg-keys/GPG-PUB-KEY-INTEL-SW-PRODUCTS.PUB], fingerprints: &intel [E9BF0AFC46D6E8B7DA5882F1BAC6F0C353D04109], priority: 1}
- {name: oneapi, os: [rpm], url: "https://yum.repos.intel.com/oneapi/", keys: [https://yum.repos.intel.com/intel-gpg-keys/GPG-PUB-KEY-INTEL-SW-PRODUCTS.PUB], fingerprints: *intel, priority: 1}

entries:
- component: mpi
  name: mvapich
  title: MVAPICH
  from: conda-forge
  launcher: hydra
  pmi: [pmi2]
  uses: [gcc]
  sources: &conda-ucx {ucx: [conda-forge]}
  requires: {glibc: ">=2.28"}
  conda: ["mvapich={version}"]
  programs: &hydra-programs ["mpi*", "hydra_*", "ucx_*", "fi_*"]
  # The wrappers would otherwise call conda-forge's compilers, which the prefix does not hold, and leave its libraries unfound.
  env: &hydra-compilers {MPICH_CC: "gcc -Wl,-rpath,{prefix}/lib", MPICH_CXX: "g++ -Wl,-rpath,{prefix}/lib", MPICH_FC: "gfortran -Wl,-rpath,{prefix}/lib"}
  paths: &bin {PATH: "{prefix}/bin"}
  verify: &runs ["verify_runs {prefix}/bin/mpiexec --version"]
  versions:
  - {version: "4.1", note: comes with osu_bw, requires: {ucx: ">=1.19"}}
  - {version: "4.0", requires: {ucx: ">=1.18"}}

- component: mpi
  name: openmpi
  title: Open MPI
  from: source
  launcher: openmpi
  pmi: [pmix]
  uses: [gcc, cuda, ucx]
  sources: &built-ucx {ucx: [source, vendor, distro, existing]}
  url: https://download.open-mpi.org/release/open-mpi/v{version.x.y}/openmpi-{version}.tar.bz2
  configure: [--enable-mpirun-prefix-by-default]
  paths: *bin
  verify: *runs
  when:
  - &fortran-deb {if: deb, tools: [perl, python3, zlib1g-dev], packages: [libgomp1]}
  - &fortran-rpm {if: rpm, tools: [perl, python3, zlib-devel], packages: [libgfortran]}
  - &gfortran5 {if: deb gcc>=8, packages: [libgfortran5]}
  - {if: version>=5, configure: [--with-pmix=internal, --with-prrte=internal, --with-hwloc=internal, --with-libevent=internal]}
  - {if: version<5, configure: [--without-verbs]}
  - {if: ucx, configure: ["--with-ucx={ucx}"], verify: ["verify_says 'pml: ucx' ompi_info"]}
  - {if: "!ucx", configure: [--without-ucx]}
  - {if: cuda, configure: ["--with-cuda={cuda}"], verify: ["verify_says mpi_built_with_cuda_support:value:true ompi_info --parsable --all"]}
  - {if: cuda version>=5, configure: ["--with-cuda-libdir={cuda}/lib64/stubs"]}
  versions:
  - {version: 5.0.10, sha256: 0acecc4fc218e5debdbcb8a41d182c6b0f1d29393015ed763b2a91d5d7374cc6, requires: &c11 {gcc: ">=4.9"}}
  - {version: 5.0.9, sha256: dfb72762531170847af3e4a0f21d77d7b23cf36f67ce7ce9033659273677d80b, requires: *c11}
  - {version: 5.0.8, sha256: 53131e1a57e7270f645707f8b0b65ba56048f5b5ac3f68faabed3eb0d710e449, requires: *c11}
  - {version: 4.1.8, sha256: 466f68e3132a1dc02710cc2011fafced8336d98359fa2dae4dddcfd5719f12a9, requires: {gcc: "<=14"}}
  - {version: 4.1.6, sha256: f740994485516deb63b5311af122c265179f5328a0d857a567b85db00b11e415, requires: {gcc: "<=13"}}
  - {version: 4.1.4, sha256: 92912e175fd1234368c8730c03f4996fe5942e7479bb1d10059405e7f2b3930d, requires: {gcc: "<=13"}}

- component: mpi
  name: ofed-openmpi
  title: OFED's Open MPI
  from: vendor
  any_version: true
  launcher: openmpi
  pmi: [pmix]
  needs: [ofed]
  uses: [gcc]
  sources: {ofed: [vendor], ucx: [vendor]}
  packages: ["openmpi={version}*"]
  holds: [openmpi]
  prefix: /usr/mpi/gcc/openmpi-{version}*
  env: {OMPI_DIR: "{prefix}"}
  paths: {PATH: "{prefix}/bin", LD_LIBRARY_PATH: "{prefix}/lib:{prefix}/lib64", MANPATH: "{prefix}/share/man"}
  verify: *runs

- component: mpi
  name: openmpi
  title: Open MPI
  from: distro
  launcher: openmpi
  pmi: [pmix]
  uses: [gcc]
  sources: &distro-stack {ofed: [distro, existing], ucx: [distro, existing]}
  paths: *bin
  verify: *runs
  when:
  - if: deb
    packages: ["openmpi-bin={version}*"]
    dev: [libopenmpi-dev]
    holds: ["openmpi-*", "libopenmpi*"]
    links:
      mpicc: /usr/bin/mpicc.openmpi
      mpicxx: /usr/bin/mpicxx.openmpi
      mpifort: /usr/bin/mpifort.openmpi
      mpiexec: /usr/bin/mpiexec.openmpi
      mpirun: /usr/bin/mpirun.openmpi
  - {if: deb version<5, links: {orted: /usr/bin/orted}}
  - {if: rpm, packages: ["openmpi={version}*"], dev: [openmpi-devel], holds: ["openmpi*"], prefix: /usr/lib64/openmpi, paths: {LD_LIBRARY_PATH: "{prefix}/lib"}}
  versions:
  - {version: 5.0.7, os: [debian@13]}
  - {version: "5.0", os: [el@10, ubuntu@26.04]}
  - {version: 4.1.4, os: [debian@12]}
  - {version: "4.1", os: [el@8, el@9, ubuntu@22.04, ubuntu@24.04]}

- component: mpi
  name: openmpi
  title: Open MPI
  from: conda-forge
  launcher: openmpi
  pmi: [pmix]
  uses: [gcc]
  sources: *conda-ucx
  conda: ["openmpi={version}"]
  programs: ["mpi*", "ompi*", "opal*", "orte*", "osh*", "shmem*", "prte*", prun, pterm, "pmix*", "ucx_*", "ucc_*"]
  env: {OMPI_CC: gcc, OMPI_CXX: g++, OMPI_FC: gfortran}
  paths: *bin
  verify: *runs
  when:
  - {if: version<5, env: {OMPI_MCA_orte_launch_agent: "{prefix}/bin/orted"}}
  # conda-forge builds both in, and switches them off.
  - {if: cuda, env: {OMPI_MCA_opal_cuda_support: "true"}}
  - {if: ucx, env: {OMPI_MCA_pml: "ucx,ob1", OMPI_MCA_osc: "^pt2pt"}}
  versions:
  - {version: 5.0.11, requires: {ucx: ">=1.22"}}
  - {version: 5.0.10, requires: {ucx: ">=1.20"}}
  - {version: 5.0.8, requires: {ucx: ">=1.18"}}
  - {version: 4.1.6, requires: {ucx: ">=1.15"}}
  - {version: 4.1.4, requires: {ucx: "=1.13"}}

- component: mpi
  name: mpich
  title: MPICH
  from: source
  launcher: hydra
  pmi: [pmi2]
  uses: [gcc]
  url: https://www.mpich.org/static/downloads/{version}/mpich-{version}.tar.gz
  paths: *bin
  verify: &built ["verify_has {prefix}/bin/mpiexec"]
  when:
  - *fortran-deb
  - *fortran-rpm
  - *gfortran5
  - {if: version>=3.4, uses: [cuda, ucx], sources: *built-ucx}
  - {if: version>=3.4 ucx, configure: ["--with-device=ch4:ucx", "--with-ucx={ucx}"]}
  - {if: version>=3.4 !ucx, configure: ["--with-device=ch4:ofi"]}
  - {if: version>=3.4 cuda, configure: ["--with-cuda={cuda}"]}
  - {if: version<4.1 gcc>=10, configure: [FFLAGS=-fallow-argument-mismatch, FCFLAGS=-fallow-argument-mismatch]}
  versions:
  - {version: 5.0.1, sha256: 8c1832a13ddacf071685069f5fadfd1f2877a29e1a628652892c65211b1f3327, requires: *c11}
  - {version: 4.3.2, sha256: 47d774587a7156a53752218c811c852e70ac44db9c502dc3f399b4cb817e3818, requires: *c11}
  - {version: 4.2.3, sha256: 7a019180c51d1738ad9c5d8d452314de65e828ee240bcb2d1f80de9a65be88a8, requires: {gcc: "<=14", cuda: "<=12"}}
  - {version: 4.1.2, sha256: 3492e98adab62b597ef0d292fb2459b6123bc80070a8aa0a30be6962075a12f0, requires: {gcc: "<=13", cuda: "<=12"}}
  - {version: 3.4.3, sha256: 8154d89f3051903181018166678018155f4c2b6f04a9bb6fe9515656452c4fd7, requires: {gcc: "<=13", cuda: "<=11"}}
  - {version: 3.3.2, sha256: 4bfaf8837a54771d3e4922c84071ef80ffebddbb6971a006038d91ee7ef959b9, requires: {gcc: "<=13"}, note: TCP only, sources: &no-ucx {ucx: []}}

- component: mpi
  name: mpich
  title: MPICH
  from: distro
  launcher: hydra
  pmi: [pmi2]
  uses: [gcc]
  sources: *distro-stack
  packages: ["mpich=*{version}*"]
  paths: *bin
  verify: *runs
  when:
  - if: deb
    dev: [libmpich-dev]
    holds: [mpich, "libmpich*"]
    links:
      mpicc: /usr/bin/mpicc.mpich
      mpicxx: /usr/bin/mpicxx.mpich
      mpifort: /usr/bin/mpifort.mpich
      mpiexec: /usr/bin/mpiexec.mpich
      mpirun: /usr/bin/mpirun.mpich
      hydra_pmi_proxy: /usr/bin/hydra_pmi_proxy
  - {if: rpm, dev: [mpich-devel], holds: ["mpich*"], prefix: /usr/lib64/mpich, paths: {LD_LIBRARY_PATH: "{prefix}/lib"}}
  versions:
  - {version: 4.2.1, os: [debian@13]}
  - {version: "4.2", os: [ubuntu@24.04], broken: "starts every process as rank 0 of 1"}
  - {version: "4.1", os: [el@9]}
  - {version: 4.0.2, os: [debian@12]}
  - {version: "4.0", os: [ubuntu@22.04]}

- component: mpi
  name: mpich
  title: MPICH
  from: conda-forge
  launcher: hydra
  pmi: [pmi2]
  uses: [gcc]
  sources: *conda-ucx
  conda: ["mpich={version}"]
  programs: *hydra-programs
  env: *hydra-compilers
  paths: *bin
  verify: *runs
  versions:
  - {version: 5.0.2, requires: {ucx: ">=1.22"}}
  - {version: 4.3.2, requires: {ucx: ">=1.19"}}
  - {version: 4.2.3, requires: {ucx: ">=1.17"}}
  - {version: 3.3.2, note: TCP only, sources: *no-ucx, arch: [x86_64]}

- component: mpi
  name: mvapich
  title: MVAPICH
  from: source
  note: not CUDA-aware
  launcher: hydra
  pmi: [pmi2]
  uses: [gcc, ucx]
  sources: *built-ucx
  requires: *c11
  url: https://mvapich.cse.ohio-state.edu/download/mvapich/mv2/mvapich-{version}.tar.gz
  paths: *bin
  verify: *built
  when:
  - *fortran-deb
  - *fortran-rpm
  - *gfortran5
  - {if: ucx, configure: ["--with-device=ch4:ucx", "--with-ucx={ucx}"]}
  - {if: "!ucx", configure: ["--with-device=ch4:ofi"]}
  versions:
  - {version: "4.1", sha256: 25a53d3725b669e2c648158fb7c9fc5b1388953f3a2f949748586c447d0e43ee}
  - {version: "4.0", sha256: c532f7bdd5cca71f78c12e0885c492f6e276e283711806c84d0b0f80bb3e3b74}

- component: mpi
  name: intel-mpi
  title: Intel MPI
  from: vendor
  launcher: hydra
  pmi: [pmi2]
  arch: [x86_64]
  uses: [gcc]
  sources: {ucx: [vendor, distro, existing]}
  requires: {glibc: ">=2.28"}
  repositories: [oneapi]
  packages: ["intel-oneapi-mpi-devel-{version}"]
  holds: ["intel-oneapi-mpi*"]
  prefix: /opt/intel/oneapi/mpi/{version}
  vars: . {prefix}/env/vars.sh
  verify: *runs
  versions: ["2021.18", "2021.17", "2021.14"]

- component: mpi
  name: intel-mpi
  title: Intel MPI
  from: conda-forge
  note: the run time only, with no mpicc
  runtime_only: true
  launcher: hydra
  pmi: [pmi2]
  arch: [x86_64]
  sources: *no-ucx
  requires: {glibc: ">=2.28"}
  conda: ["impi_rt={version}"]
  vars: CONDA_PREFIX={prefix}; . {prefix}/etc/conda/activate.d/mpivars.activate.sh
  paths: {PATH: "{prefix}/bin", LD_LIBRARY_PATH: "{prefix}/lib"}
  verify: *runs
  versions: ["2021.17", "2021.14"]
