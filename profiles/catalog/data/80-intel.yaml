entries:
- name: mkl
  title: Intel MKL
  from: vendor
  arch: [x86_64]
  requires: {glibc: ">=2.28"}
  repositories: [oneapi]
  packages: ["intel-oneapi-mkl-devel-{version}"]
  prefix: /opt/intel/oneapi/mkl/{version}
  vars: . {prefix}/env/vars.sh
  verify: ["verify_has {prefix}/lib/libmkl_rt.so"]
  versions: ["2025.3", "2024.2"]

- name: mkl
  title: Intel MKL
  from: conda-forge
  arch: [x86_64]
  conda: ["mkl-devel={version}"]
  env: {MKLROOT: "{prefix}"}
  paths: {CPATH: "{prefix}/include", LIBRARY_PATH: "{prefix}/lib", LD_LIBRARY_PATH: "{prefix}/lib"}
  verify: ["verify_links {prefix}/lib/libmkl_rt.so"]
  versions: ["2025.3", "2020.4"]

- name: intel-runtime
  title: Intel's run-time libraries
  from: vendor
  arch: [x86_64]
  requires: {glibc: ">=2.28"}
  repositories: [oneapi]
  packages: [intel-oneapi-runtime-libs]

# The rest are AWS ParallelCluster's copies of Intel's packages for CentOS 7. No digests of them are published.
- name: intel-hpc-platform
  title: Intel HPC Platform
  version: 2018.0-7
  from: vendor
  os: &centos [centos@7]
  arch: [x86_64]
  settings: &bucket
    region: us-east-1
    domain: amazonaws.com
    intel_rpms: https://{region}-aws-parallelcluster.s3.{region}.{domain}/archives/IntelHPC/el7
  packages: [compat-libstdc++-33, nscd, nss-pam-ldapd, openssl098e, at, avahi-libs, cups-client, cups-libs, dejavu-fonts-common,
    dejavu-sans-fonts, ed, fontconfig, fontpackages-filesystem, freetype, gettext, gettext-libs, hwdata, libcroco, libICE, libgomp, libSM,
    libX11, libX11-common, libXau, libXcursor, libXdamage, libXext, libXfixes, libXft, libXi, libXinerama, libXmu, libXp, libXrandr,
    libXrender, libXt, libXtst, libXxf86vm, libdrm, libglvnd, libglvnd-glx, libjpeg-turbo, libpciaccess, libpipeline, libpng, libpng12,
    libunistring, libxcb, libxshmfence, m4, mailx, man-db, mesa-libGL, mesa-libGLU, mesa-libglapi, patch, pax, perl, perl-Carp,
    perl-Data-Dumper, perl-Encode, perl-Exporter, perl-File-Path, perl-File-Temp, perl-Filter, perl-Getopt-Long, perl-HTTP-Tiny,
    perl-PathTools, perl-Pod-Escapes, perl-Pod-Perldoc, perl-Pod-Simple, perl-Pod-Usage, perl-Scalar-List-Utils, perl-Socket,
    perl-Storable, perl-Text-ParseWords, perl-Time-HiRes, perl-Time-Local, perl-constant, perl-libs, perl-macros, perl-parent,
    perl-podlators, perl-threads, perl-threads-shared, postfix, psmisc, redhat-lsb-core, redhat-lsb-submod-security, spax, tcl, tcsh, time]
  files:
  - url: "{intel_rpms}/hpc_platform_spec/intel-hpc-platform-{each}-{version}.el7.x86_64.rpm"
    package: intel-hpc-platform-{each}
    each: [core, core-advisory, core-intel-runtime, core-intel-runtime-advisory, compat-hpc, compat-hpc-advisory, hpc-cluster]
  verify: ["verify_has /etc/intel-hpc-platform-release"]

- name: intelpsxe
  title: Intel PSXE run time
  version: 2020.4-17
  from: vendor
  os: *centos
  arch: [x86_64]
  settings: *bucket
  shared: /opt/intel
  files:
  - url: "{intel_rpms}/psxe/intel-{each}-common-runtime-{version}.noarch.rpm"
    package: intel-{each}-common-runtime
    each: [tbb, mkl, psxe, ipp, ifort, icc, daal, comp]
  - url: "{intel_rpms}/psxe/intel-psxe-runtime-{version}.{each}.rpm"
    package: intel-psxe-runtime
    each: [i486, x86_64]
  - url: "{intel_rpms}/psxe/intel-{each}-runtime-32bit-{version}.i486.rpm"
    package: intel-{each}-runtime-32bit
    each: [tbb, tbb-libs, comp, daal, icc, ifort, ipp, mkl, openmp]
  - url: "{intel_rpms}/psxe/intel-{each}-runtime-64bit-{version}.x86_64.rpm"
    package: intel-{each}-runtime-64bit
    each: [tbb, tbb-libs, comp, daal, icc, ifort, ipp, mkl, openmp, mpi]
  prefix: /opt/intel/psxe_runtime/linux
  vars: . {prefix}/bin/psxevars.sh

- name: intelmkl
  title: MKL of the PSXE run time
  version: 2020.4-17
  from: vendor
  os: *centos
  needs: [intelpsxe]
  shared: /opt/intel
  prefix: /opt/intel/psxe_runtime/linux/mkl
  vars: set -- intel64; . {prefix}/bin/mklvars.sh

- name: intelpython2
  title: Intel Python 2
  version: 2019.4-088
  from: vendor
  os: *centos
  arch: [x86_64]
  settings: *bucket
  shared: /opt/intel
  files: [{url: "{intel_rpms}/intelpython2/intelpython2-{version}.x86_64.rpm", package: intelpython2}]
  prefix: /opt/intel/intelpython2
  module: intelpython/2
  paths: {PATH: "{prefix}/bin"}

- name: intelpython3
  title: Intel Python 3
  version: 2020.2-902
  from: vendor
  os: *centos
  arch: [x86_64]
  settings: *bucket
  shared: /opt/intel
  files: [{url: "{intel_rpms}/intelpython3/intelpython3-{version}.x86_64.rpm", package: intelpython3}]
  prefix: /opt/intel/intelpython3
  module: intelpython/3
  paths: {PATH: "{prefix}/bin"}
