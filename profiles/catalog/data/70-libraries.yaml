entries:
- name: python
  title: Python environment
  from: pip
  module: python/{python_version}
  env: {VIRTUAL_ENV: "{prefix}"}
  paths: {PATH: "{prefix}/bin"}
  verify: ["verify_runs {prefix}/bin/python -m pip check"]
  packages: [python3]
  when:
  - {if: deb, tools: [python3-venv]}

- name: cmake
  title: CMake
  from: source
  uses: [gcc]
  url: https://github.com/Kitware/CMake/releases/download/v{version}/cmake-{version}.tar.gz
  build: |
    ./bootstrap --prefix="$prefix" --parallel="$jobs" "$@"
    make_and_stage
  paths: &bin {PATH: "{prefix}/bin"}
  verify: &cmake ["verify_says 'version {version}' cmake --version"]
  versions:
  - {version: 3.12.2, sha256: 0f97485799e51a7070cc11494f3e02349b0fc3a24cc12b082e737bf67a0581a4}

- name: cmake
  title: CMake
  from: conda-forge
  conda: ["cmake={version}"]
  programs: [cmake, ccmake, cpack, ctest]
  paths: *bin
  verify: *cmake
  versions: [4.4.4, 3.31.8]

- name: onednn
  title: oneDNN
  version: "1.1"
  from: source
  note: Intel's binary release, then called DNNL
  arch: [x86_64]
  url: https://github.com/intel/mkl-dnn/releases/download/v1.1/dnnl_lnx_1.1.0_cpu_gomp.tgz
  build: mkdir -p "$staged$prefix" && cp -a . "$staged$prefix"
  env: &dnnl {DNNL_ROOT: "{prefix}"}
  paths: &libraries {CPATH: "{prefix}/include", LIBRARY_PATH: "{prefix}/lib", LD_LIBRARY_PATH: "{prefix}/lib"}
  verify: &links ["verify_links {prefix}/lib/libdnnl.so"]
  when:
  - {if: deb, packages: [libgomp1]}
  - {if: rpm, packages: [libgomp]}

- name: onednn
  title: oneDNN
  from: conda-forge
  conda: ["onednn={version}"]
  env: *dnnl
  paths: *libraries
  verify: *links
  versions: [3.13.4]

- name: nccl-tests
  title: nccl-tests
  from: source
  needs: [cuda, nccl, mpi]
  url: https://github.com/NVIDIA/nccl-tests.git
  build: |
    make -j"$jobs" MPI=1 MPI_HOME={mpi} CUDA_HOME={cuda} NCCL_HOME={nccl} "$@"
    mkdir -p "$staged$prefix/bin"
    cp build/*_perf "$staged$prefix/bin"
  paths: *bin
  verify: ["verify_links {prefix}/bin/all_reduce_perf"]
  when:
  # Debian keeps MPI's headers and libraries apart, where only its wrapper finds them.
  - {if: deb, sources: {mpi: [source, vendor, conda-forge, existing]}}
  versions:
  - {version: 2.19.6, git: a0b82b2260cf5152b9f8c061bbf7eaf0ba096432, requires: {cuda: ">=12"}}
  - {version: 2.13.13, git: cb6a46fdd677783eec470e3df09aa138891bfebf, requires: {cuda: "<=12"}}

- name: singa
  title: Apache SINGA
  version: 4.0.0
  from: source
  note: the dev branch of 2023-05-02
  os: [ubuntu@18.04]
  arch: [x86_64]
  needs: [cuda, cudnn, nccl, mpi, python, cmake, onednn]
  requires: {cuda: "=10", cudnn: "=7", gpu: "<=7.5", mpi: mpich, onednn: "=1", cmake: ">=3.12 <4"}
  url: https://github.com/apache/singa.git
  git: 374fef4ab32c0cf610ea990e9b552fba15635d59
  files: [{url: "https://github.com/nusdbsystem/cnmem.git", git: 64a57cfc06323ee37ff7aae2d28fc9dcfb543a40}]
  packages: [libprotobuf-dev, libopenblas-dev, libgoogle-glog-dev, python3-dev]
  tools: [protobuf-compiler, swig, libpcre3-dev]
  configure: [-DENABLE_TEST=ON, -DUSE_CUDA=ON, -DUSE_PYTHON3=ON, -DUSE_DNNL=ON, -DUSE_DIST=ON]
  # Left alone, its build would clone whatever cnmem's master is that day.
  build: |
    sed -i -e '/GIT_REPOSITORY.*cnmem/d' -e "s|GIT_TAG \"master\"|URL $HOME/inputs/cnmem.tar|" CMakeLists.txt
    mkdir build
    cd build
    cmake -DCMAKE_INSTALL_PREFIX="$prefix" "$@" ..
    make_and_stage
    cp -rL python "$staged$prefix/python"
  paths: {PYTHONPATH: "{prefix}/python", LD_LIBRARY_PATH: "{prefix}/lib"}
  verify: ["verify_has {prefix}/python/singa/_singa_wrap.so"]
