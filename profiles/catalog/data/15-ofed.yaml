repositories:
- name: doca
  url: https://linux.mellanox.com/public/repo/doca/{version}/{ofed_os}{doca_release}/{doca_arch}/
  keys:
  - https://linux.mellanox.com/public/repo/doca/public_keys/nvidia-doca-rpm-gpg-public-key.asc
  - https://linux.mellanox.com/public/repo/doca/public_keys/nvidia-doca-debian-gpg-public-key.gpg
  fingerprints: [70454E6BF5D9C2D3B78709E8DC726C5E41B9CC50]
  priority: 2
- name: mlnx
  url: https://linux.mellanox.com/public/repo/mlnx_ofed/{version}/{ofed_os}{mlnx_release}/{arch}/
  keys: [https://www.mellanox.com/downloads/ofed/RPM-GPG-KEY-Mellanox]
  # Of the two older keys only the last 16 digits are published.
  fingerprints: [CAE649B3B3929F8470D4D33BA024F6F0E6D6A281, 01048FA7A9E4B643, C5ED83E26224C050, 70454E6BF5D9C2D3B78709E8DC726C5E41B9CC50]
  priority: 2

entries:
- component: ofed
  name: inbox
  title: Inbox RDMA
  from: distro
  note: for the kernel's own drivers
  packages: [rdma-core, infiniband-diags]
  holds: &rdma [rdma-core, "rdma-core-*", "ibverbs-*", "libibverbs*", "librdmacm*", rdmacm-utils, "libibumad*", "libibmad*", "libibnetdisc*", infiniband-diags]
  when:
  - {if: deb, packages: [ibverbs-providers, ibverbs-utils, rdmacm-utils]}
  - {if: rpm, packages: [libibverbs, libibverbs-utils, librdmacm-utils]}

- component: ofed
  name: doca
  title: DOCA-OFED
  from: vendor
  repositories: [doca, crb]
  packages: ["doca-ofed-userspace={version}*"]
  holds: *rdma
  replaces: &inbox [rdma-core, "rdma-core-*", "ibverbs-*", "libibverbs*", "librdmacm*", "libib*mad*", "libibnetdisc*", "infiniband-diags*", ibacm, "ucx*", "libucx*"]
  settings: {doca_release: "{os}"}
  when:
  - {if: rpm version>=3.2, settings: {doca_release: "{os.x}"}}
  versions:
  - {version: 3.2.3, note: long-term support, requires: &cx4lx {adapter: ">=4.5"}, os: [el@8, el@9, el@10, ubuntu@20.04, ubuntu@22.04, ubuntu@24.04, debian]}
  - {version: 3.5.0, requires: *cx4lx, os: [ubuntu@24.04, ubuntu@26.04]}
  - {version: 3.4.0, requires: *cx4lx, os: &doca33 [el@8, el@9, el@10, ubuntu@22.04, ubuntu@24.04]}
  - {version: 3.3.0, requires: *cx4lx, os: *doca33}
  - {version: 3.1.0, requires: {adapter: ">=4.5 <=8"}, os: [el@8, el@9, ubuntu@22.04, ubuntu@24.04], when: [{if: el@9, requires: {os: "<=9.6"}}]}
  - {version: 2.9.4, note: long-term support, requires: {adapter: ">=4 <=8"}, os: [el@8, el@9, ubuntu@20.04, ubuntu@22.04, ubuntu@24.04], when: [{if: el@9, requires: {os: "<=9.6"}}]}

- component: ofed
  name: mlnx
  title: MLNX_OFED
  from: vendor
  requires: {adapter: ">=4 <=7"}
  repositories: [mlnx, crb]
  packages: ["ofed-scripts={version.x.y}*", "rdma-core=*mlnx*", infiniband-diags]
  holds: *rdma
  replaces: *inbox
  settings: {mlnx_release: "{os}"}
  when:
  - {if: deb, packages: [ibverbs-providers, ibverbs-utils]}
  - {if: rpm, packages: [libibverbs, libibverbs-utils]}
  - {if: el@7, settings: {mlnx_release: "7.9"}}
  versions:
  - {version: 24.10-4.1.4.0, note: the last line; ends in October 2027, os: &mlnx24 [el@8, el@9, ubuntu@20.04, ubuntu@22.04, ubuntu@24.04], when: [{if: el@9, requires: {os: "<=9.6"}}]}
  - {version: 24.10-1.1.4.0, note: ends in October 2027, os: *mlnx24, when: [{if: el@9, requires: {os: "<=9.5"}}]}
  - {version: 23.10-6.1.6.1, note: ended, os: &mlnx5 [el@7, el@8, el@9, ubuntu@18.04, ubuntu@20.04, ubuntu@22.04], when: [{if: el@9, requires: {os: "<=9.5"}}]}
  - {version: 5.8-7.0.6.1, note: ended, os: *mlnx5, when: [{if: el@9, requires: {os: "<=9.4"}}]}
  - {version: 5.6-2.0.9.0, note: ended, os: *mlnx5, when: [{if: el@8, requires: {os: "<=8.6"}}, {if: el@9, requires: {os: "<=9.0"}}]}
  - {version: 5.4-3.6.8.1, note: ended, os: [el@7, el@8, ubuntu@18.04, ubuntu@20.04], when: [{if: el@8, requires: {os: "<=8.7"}}]}
