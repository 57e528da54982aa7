# The kernel modules of a vendor's OFED. None of these brings the firmware updater.
entries:
- component: kmods
  name: dkms
  title: OFED's modules, by DKMS
  from: vendor
  needs: [ofed]
  sources: &vendor {ofed: [vendor]}
  kernel_module: mlx_compat
  when:
  - {if: deb, dkms: mlnx-ofed-kernel, packages: [mlnx-ofed-kernel-dkms, mlnx-ofed-kernel-utils]}
  - {if: rpm, repositories: [epel], dkms: mlnx-ofa_kernel, packages: [mlnx-ofa_kernel-dkms, mlnx-ofa_kernel], requires: {ofed: doca@3}}
  - {if: rpm ofed<3.2, requires: {ofed: ">=3.2"}}

- component: kmods
  name: prebuilt
  title: OFED's ready-made modules
  from: vendor
  os: [rpm]
  needs: [ofed]
  sources: *vendor
  requires: {kernel: stock}
  kernel_module: mlx_compat
  signed: true
  packages: [kmod-mlnx-ofa_kernel, mlnx-ofa_kernel, mlnx-ofa_kernel-devel]
  when:
  - {if: ofed=doca, requires: {ofed: "<3.2"}}

- component: kmods
  name: rebuilt
  title: OFED's modules, built once for each kernel
  from: source
  os: [rpm]
  needs: [ofed]
  requires: {ofed: mlnx}
  kernel_module: mlx_compat
  url: https://content.mellanox.com/ofed/MLNX_OFED-{ofed.version}/MLNX_OFED_LINUX-{ofed.version}-{ofed_os}{os}-{arch}.tgz
  packages: [mlnx-tools]
  tools: ["{kernel_flavour}-devel={kernel_version}", kernel-rpm-macros, rpm-build, autoconf, automake, libtool, patch, perl, elfutils-libelf-devel]
  configure: [--define, "KVERSION {kernel}", --define, "K_SRC /usr/src/kernels/{kernel}"]
  build: |
    tar -xf src/MLNX_OFED_SRC-*.tgz
    rpmbuild --rebuild --nodeps --define "_topdir $HOME/rpm" "$@" MLNX_OFED_SRC-*/SRPMS/mlnx-ofa_kernel-*.src.rpm
    find "$HOME/rpm/RPMS" -name '*.rpm' ! -name '*debug*' -exec mv -t "$staged" {} +
  builds: [mlnx-ofa_kernel, mlnx-ofa_kernel-modules, mlnx-ofa_kernel-devel]
  holds: ["mlnx-ofa_kernel*"]
