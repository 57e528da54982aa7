entries:
- component: ucx
  name: ofed-ucx
  title: OFED's UCX
  from: vendor
  any_version: true
  needs: [ofed]
  sources: {ofed: [vendor]}
  holds: ["ucx*"]
  prefix: /usr
  verify: &runs ["verify_runs {prefix}/bin/ucx_info -v"]
  when:
  - {if: deb, packages: ["ucx={version}*"]}
  - {if: rpm, packages: ["ucx-ib={version}*", "ucx-devel={version}*", "ucx-cma={version}*", "ucx-rdmacm={version}*"]}
  - {if: rpm ofed=mlnx, packages: ["ucx-knem={version}*"]}
  # Its CUDA part is built for whichever CUDA was current at its release.
  - {if: cuda, sources: {cuda: []}}

- name: ucx
  title: UCX
  from: source
  uses: [gcc, cuda, ofed]
  url: https://github.com/openucx/ucx/releases/download/v{version}/ucx-{version}.tar.gz
  configure: [--disable-logging, --disable-debug, --disable-assertions, --disable-params-check, --enable-mt, --enable-cma, --without-java, --without-go]
  paths: {PATH: "{prefix}/bin"}
  verify: *runs
  when:
  - {if: deb, tools: [libnuma-dev], packages: [libnuma1]}
  - {if: rpm, tools: [numactl-devel], packages: [numactl-libs]}
  - {if: ofed, configure: [--with-verbs, --with-rdmacm], verify: ["verify_links {prefix}/lib/ucx/libuct_ib.so"]}
  - {if: ofed deb, tools: [libibverbs-dev, librdmacm-dev], packages: [librdmacm1]}
  - {if: ofed rpm, tools: [rdma-core-devel], packages: [librdmacm]}
  - {if: "!ofed", configure: [--without-verbs, --without-rdmacm]}
  - {if: cuda, adds: {cuda: [cuda-nvml-dev]}, configure: ["--with-cuda={cuda}"], verify: ["verify_has {prefix}/lib/ucx/libuct_cuda.so"]}
  - {if: "!cuda", configure: [--without-cuda]}
  versions:
  - {version: 1.20.1, sha256: 545c419a7b5e04643cb8bff5a19b3b5071a8f8f0605f1e8efb36f8f3d7bfb9d3}
  - {version: 1.19.1, sha256: dea5d821fce05b6ffe175a74e6e148386dd85791409fc71242f3d1369100fd8a, requires: {gcc: "<=14", glibc: "<2.43", adapter: "<=8"}}
  - {version: 1.18.1, sha256: 8018dd75f11b5e8d6e57dcdb5b798d2c1f000982c353efde1f3170025c6c3b4c, requires: {gcc: "<=14", glibc: "<2.43", cuda: "<=12", adapter: "<=8"}}
  - {version: 1.17.0, sha256: 34658e282f99f89ce7a991c542e9727552734ac6ad408c52f22b4c2653b04276, requires: &115 {gcc: "<=14", cuda: "<=12", adapter: "<=7"}}
  - {version: 1.16.0, sha256: f73770d3b583c91aba5fb07557e655ead0786e057018bfe42f0ebe8716e9d28c, requires: *115}
  - {version: 1.15.0, sha256: 4b202087076bc1c98f9249144f0c277a8ea88ad4ca6f404f94baa9cb3aebda6d, requires: {gcc: "<=13", cuda: "<=12", adapter: "<=7"}}
  - {version: 1.14.1, sha256: baa0634cafb269a3112f626eb226bcd2ca8c9fcf0fec3b8e2a3553baad5f77aa, requires: {gcc: "<=12", cuda: "<=12", adapter: "<=7"}}
  - {version: 1.13.1, sha256: efc37829b68e131d2acc82a3fd4334bfd611156a756837ffeb650ab9a9dd3828, requires: &113 {gcc: "<=12", cuda: "<=11", adapter: "<=7"}}
  - {version: 1.13.0, sha256: 8a3881f21fe2788113789f5bae1c8174e931f7542de0a934322a96ef354e5e3d, requires: *113}

- name: ucx
  title: UCX
  from: conda-forge
  within: mpi
  conda: ["ucx={version}"]
  verify: *runs
  versions:
  - 1.22.0
  - 1.20.1
  - {version: 1.18.1, requires: {cuda: "<=12", adapter: "<=8"}}
  - {version: 1.13.1, conda: [libnuma], requires: {cuda: "<=11", adapter: "<=7"}}

- name: ucx
  title: UCX
  from: distro
  sources: {ofed: [distro]}
  packages: ["ucx-utils={version}*"]
  dev: [libucx-dev]
  holds: ["ucx-*", "libucx*"]
  prefix: /usr
  verify: *runs
  versions:
  - {version: 1.18.1, os: [debian@13], requires: {adapter: "<=8"}}
  - {version: 1.13.1, os: [debian@12], requires: {adapter: "<=7"}}
