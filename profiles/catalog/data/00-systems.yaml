architectures:
  x86_64: {conda_platform: linux-64, cuda_arch: x86_64, doca_arch: x86_64}
  aarch64: {conda_platform: linux-aarch64, cuda_arch: sbsa, doca_arch: arm64-sbsa}

systems:
- id: debian@13
  is: [deb]
  title: Debian 13
  codename: trixie
  ends: "2028-08-09"
  image: debian:{os}
  manager: apt
  gcc: "14"
  glibc: "2.41"
  python: "3.13"
  module_dir: /usr/share/modules/modulefiles
  lmod_dir: /etc/lmod/modules
  settings: {cuda_os: "debian{os}", cuda_key: 8793F200.pub, ofed_os: debian}
  packages:
    modules: [environment-modules]
    unpacking: [zstd]
    archives: [bzip2, xz-utils]
    c++: [gcc, g++]
    compilers: [gcc, g++, gfortran, make]
    kernel: ["linux-image-*", "linux-headers-*", "linux-modules-*", "linux-generic*"]
    dkms: [dkms, gcc, make, libc6-dev]
    headers: ["linux-headers-{kernel}"]
    fetching: [ca-certificates, curl, git, gnupg]
# Debian's long-term support team keeps it until this day.
- {id: debian@12, like: debian@13, title: Debian 12, codename: bookworm, ends: "2028-06-30", gcc: "12", glibc: "2.36", python: "3.11", settings: {cuda_key: 3bf863cc.pub}}

- id: ubuntu@24.04
  like: debian@12
  title: Ubuntu 24.04
  codename: noble
  ends: "2029-05-31"
  image: ubuntu:{os}
  gcc: "13"
  glibc: "2.39"
  python: "3.12"
  settings: {cuda_os: "ubuntu{os.x}04", ofed_os: ubuntu}
- {id: ubuntu@26.04, like: ubuntu@24.04, title: Ubuntu 26.04, codename: resolute, ends: "2031-04-30", gcc: "15", glibc: "2.43", python: "3.14", settings: {cuda_key: 60DF8A40.pub}}
- {id: ubuntu@22.04, like: ubuntu@24.04, title: Ubuntu 22.04, codename: jammy, ends: "2027-04-30", gcc: "11", glibc: "2.35", python: "3.10"}
- {id: ubuntu@20.04, like: ubuntu@24.04, title: Ubuntu 20.04, codename: focal, ends: "2025-05-31", gcc: "9", glibc: "2.31", python: "3.8"}
- {id: ubuntu@18.04, like: ubuntu@24.04, title: Ubuntu 18.04, codename: bionic, ends: "2023-05-31", gcc: "7", glibc: "2.27", python: "3.6"}

- id: rocky@9
  is: [rpm, el@9]
  title: Rocky Linux 9
  ends: "2032-05-31"
  newest: "9.8"
  image: rockylinux/rockylinux:{os}
  manager: dnf
  gcc: "11"
  glibc: "2.34"
  python: "3.9"
  module_dir: /usr/share/Modules/modulefiles
  lmod_dir: /usr/share/modulefiles
  repositories: [vault]
  settings: {cuda_os: "rhel{os.x}", cuda_key: D42D0685.pub, ofed_os: rhel, rocky_key: "Rocky-{os.x}"}
  packages:
    modules: [environment-modules]
    unpacking: [zstd, tar]
    archives: [bzip2, xz, gzip]
    c++: [gcc, gcc-c++]
    compilers: [gcc, gcc-c++, gcc-gfortran, make]
    pins: [python3-dnf-plugin-versionlock]
    kernel: [kernel, kernel-core, "kernel-modules*", "kernel-devel*", kernel-headers]
    dkms: [dkms, gcc, gcc-c++, make, elfutils-libelf-devel]
    headers: ["{kernel_flavour}-devel={kernel_version}"]
    fetching: [ca-certificates, git, gnupg2, findutils, diffutils]
- {id: rocky@10, like: rocky@9, is: [rpm, el@10], title: Rocky Linux 10, ends: "2035-05-31", newest: "10.2", gcc: "14", glibc: "2.39", python: "3.12"}
- id: rocky@8
  like: rocky@9
  is: [rpm, el@8]
  title: Rocky Linux 8
  ends: "2029-05-31"
  newest: "8.10"
  gcc: "8"
  glibc: "2.28"
  python: "3.6"
  settings: {rocky_key: rockyofficial}
- {id: almalinux@9, like: rocky@9, title: AlmaLinux 9, ends: "2032-05-31", newest: "9.8", image: "almalinux:{os}", settings: {alma_key: AlmaLinux-9}}
- {id: almalinux@10, like: rocky@10, title: AlmaLinux 10, ends: "2035-05-31", newest: "10.2", image: "almalinux:{os}", settings: {alma_key: AlmaLinux-10}}
- {id: almalinux@8, like: rocky@8, title: AlmaLinux 8, ends: "2029-05-31", newest: "8.10", image: "almalinux:{os}", settings: {alma_key: AlmaLinux}}
- {id: rhel@9, like: rocky@9, title: RHEL 9, ends: "2032-05-31", newest: "9.8", image: "redhat/ubi9:{os}"}
- {id: rhel@10, like: rocky@10, title: RHEL 10, ends: "2035-05-31", newest: "10.2", image: "redhat/ubi10:{os}"}
- {id: rhel@8, like: rocky@8, title: RHEL 8, ends: "2029-05-31", newest: "8.10", image: "redhat/ubi8:{os}"}
- id: centos@7
  like: rocky@8
  is: [rpm, el@7]
  title: CentOS 7
  ends: "2024-06-30"
  image: centos:7
  gcc: "4.8"
  glibc: "2.17"
  # zstd is in EPEL.
  repositories: [vault, epel]
  packages: {pins: [yum-plugin-versionlock]}

repositories:
- {name: crb, os: [rocky@8, almalinux@8], enable: powertools}
- {name: crb, os: [rocky@9, rocky@10, almalinux@9, almalinux@10], enable: crb}
- {name: crb, os: [rhel], enable: "codeready-builder-for-rhel-{os.x}-{arch}-*rpms"}
- name: epel
  os: [el@8, el@9, el@10]
  url: https://dl.fedoraproject.org/pub/epel/{os.x}/Everything/{arch}/
  keys: ["https://dl.fedoraproject.org/pub/epel/RPM-GPG-KEY-EPEL-{os.x}"]
  fingerprints: [94E279EB8D8F25B21810ADF121EA45AB2F86D6A1, FF8AD1344597106ECE813B918A3872BF3228467C, 7D8D15CBFC4E62688591FB2633D98517E37ED158]
- name: epel
  os: [el@7]
  vault: true
  url: https://archives.fedoraproject.org/pub/archive/epel/7/{arch}/
  keys: [https://archives.fedoraproject.org/pub/archive/epel/RPM-GPG-KEY-EPEL-7]
  fingerprints: [91E97D7C4A5E96F17F3E888F6A2FAEA2352C64E5]
- {name: vault, os: [rocky], vault: true, url: "https://dl.rockylinux.org/vault/rocky/{os}/BaseOS/{arch}/os/", node_key: &rocky "/etc/pki/rpm-gpg/RPM-GPG-KEY-{rocky_key}"}
- {name: vault, os: [rocky], vault: true, url: "https://dl.rockylinux.org/vault/rocky/{os}/AppStream/{arch}/os/", node_key: *rocky}
- {name: vault, os: [almalinux], vault: true, url: "https://repo.almalinux.org/vault/{os}/BaseOS/{arch}/os/", node_key: &alma "/etc/pki/rpm-gpg/RPM-GPG-KEY-{alma_key}"}
- {name: vault, os: [almalinux], vault: true, url: "https://repo.almalinux.org/vault/{os}/AppStream/{arch}/os/", node_key: *alma}
- {name: vault, os: [centos], arch: [x86_64], vault: true, url: "https://vault.centos.org/7.9.2009/os/x86_64/", node_key: &centos /etc/pki/rpm-gpg/RPM-GPG-KEY-CentOS-7}
- {name: vault, os: [centos], arch: [x86_64], vault: true, url: "https://vault.centos.org/7.9.2009/updates/x86_64/", node_key: *centos}
- {name: vault, os: [centos], arch: [aarch64], vault: true, url: "https://vault.centos.org/altarch/7.9.2009/os/aarch64/", node_key: &altarch /etc/pki/rpm-gpg/RPM-GPG-KEY-CentOS-7-aarch64}
- {name: vault, os: [centos], arch: [aarch64], vault: true, url: "https://vault.centos.org/altarch/7.9.2009/updates/aarch64/", node_key: *altarch}
