entries:
- name: nccl
  title: NCCL
  version: "2"
  from: vendor
  note: the newest for the chosen CUDA, which the lock then keeps
  any_version: true
  needs: [cuda]
  sources: {cuda: [vendor]}
  requires: {cuda: ">=11"}
  repositories: [cuda]
  holds: ["libnccl*"]
  prefix: /usr
  when:
  - {if: deb, packages: ["libnccl2={version}*-*+cuda{cuda.version}", "libnccl-dev={version}*-*+cuda{cuda.version}"]}
  - {if: rpm, packages: ["libnccl={version}*-*+cuda{cuda.version}", "libnccl-devel={version}*-*+cuda{cuda.version}"]}

- name: nccl
  title: NCCL
  from: source
  needs: [cuda]
  url: &git https://github.com/NVIDIA/nccl.git
  tools: [python3]
  build: |
    make -j"$jobs" src.build CUDA_HOME={cuda} "$@"
    make install CUDA_HOME={cuda} PREFIX="$staged$prefix" "$@"
  env: {NCCL_HOME: "{prefix}"}
  paths: &libraries {CPATH: "{prefix}/include", LIBRARY_PATH: "{prefix}/lib", LD_LIBRARY_PATH: "{prefix}/lib"}
  verify: ["verify_links {prefix}/lib/libnccl.so"]
  # The commits of the tags vVERSION-1.
  versions:
  - {version: 2.30.7, git: 73cf112295c33aee2b895f329f592f2a9b4b0f97, requires: {cuda: ">=12"}}
  - {version: 2.28.9, git: dbc86fd06e8b0c4517b95d8958a09ccacf9520c9, requires: {cuda: ">=12"}}
  - {version: 2.27.7, git: 593de54e52679b51428571c13271e2ea9f91b1b1, requires: {cuda: ">=12"}}
  - {version: 2.21.5, git: ab2b89c4c339bd7f816fbc114a4b05d386b66290, requires: {cuda: ">=11 <=12"}}
  - {version: 2.16.5, git: f3d51667838f7542df8ea32ea4e144d812b3ed7c, requires: {cuda: "=11"}}

- name: nccl
  title: NCCL
  version: 2.4.8
  from: source
  note: built as packages
  os: [deb]
  needs: [cuda]
  requires: {cuda: "=10"}
  url: *git
  git: 7c72dee660e4d055b81721dd6b03e4e1c0a983cf
  tools: [build-essential, devscripts, debhelper, fakeroot]
  build: |
    make -j"$jobs" src.build CUDA_HOME={cuda} "$@"
    make pkg.debian.build CUDA_HOME={cuda} "$@"
    mv build/pkg/deb/*.deb "$staged"
  builds: ["libnccl2={version}-1+cuda{cuda.version}", "libnccl-dev={version}-1+cuda{cuda.version}"]
  holds: ["libnccl*"]
  prefix: /usr

- name: nccl
  title: NCCL
  from: conda-forge
  needs: [cuda]
  sources: {cuda: [conda-forge]}
  within: cuda
  conda: ["nccl={version}"]
  env: {NCCL_HOME: "{prefix}"}
  paths: *libraries
  versions:
  - {version: 2.30.7, requires: {cuda: ">=12"}}
  - {version: 2.14.3, requires: {cuda: ">=10.2 <=11"}}
