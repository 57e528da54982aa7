systems:
- &debian
  id: debian@13
  title: Debian 13
  codename: trixie
  manager: apt
  gcc: "14"
  glibc: "2.41"
  module_dir: /usr/share/modules/modulefiles
  lmod_dir: /etc/lmod/modules
  packages:
    modules: [environment-modules]
    unpacking: [zstd]
    conda: [bzip2]
    c++: [gcc, g++]
    compilers: [gcc, g++, gfortran, make]
- <<: *debian
  id: debian@12
  title: Debian 12
  codename: bookworm
  gcc: "12"
  glibc: "2.36"
