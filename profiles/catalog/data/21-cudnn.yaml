repositories:
- name: nvidia-ml
  url: https://developer.download.nvidia.com/compute/machine-learning/repos/{cuda_os}/{cuda_arch}/
  keys: ["https://developer.download.nvidia.com/compute/machine-learning/repos/{cuda_os}/{cuda_arch}/7fa2af80.pub"]
  fingerprints: [AE09FE4BBD223A84B2CCFCE3F60F4B3D7FA2AF80]
  priority: 1

entries:
- name: cudnn
  title: cuDNN
  from: vendor
  needs: [cuda]
  sources: {cuda: [vendor]}
  holds: ["libcudnn*"]
  prefix: /usr
  when:
  - {if: deb, settings: {dev: dev}}
  - {if: rpm, settings: {dev: devel}}
  versions:
  - version: "9"
    note: the newest 9.x, which the lock then keeps
    any_version: true
    requires: {cuda: ">=11.8"}
    repositories: [cuda]
    packages: ["libcudnn9-cuda-{cuda.version.x}={version}*", "libcudnn9-{dev}-cuda-{cuda.version.x}={version}*"]
  - version: 8.9.7.29
    requires: {cuda: ">=11 <=12"}
    os: [el@7, el@8, el@9, ubuntu@18.04, ubuntu@20.04, ubuntu@22.04]
    repositories: [cuda]
    packages: ["libcudnn8={version}-1?cuda{cuda.version.x}*", "libcudnn8-{dev}={version}-1?cuda{cuda.version.x}*"]
  - version: 7.6.5.32
    requires: {cuda: "=10"}
    os: [ubuntu@18.04]
    repositories: [nvidia-ml]
    packages: ["libcudnn7={version}-1+cuda{cuda.version}", "libcudnn7-dev={version}-1+cuda{cuda.version}"]

- name: cudnn
  title: cuDNN
  from: conda-forge
  needs: [cuda]
  sources: {cuda: [conda-forge]}
  within: cuda
  conda: ["cudnn={version}"]
  paths: {CPATH: "{prefix}/include", LIBRARY_PATH: "{prefix}/lib", LD_LIBRARY_PATH: "{prefix}/lib"}
  versions:
  - {version: 9.20.0.48, requires: {cuda: ">=12", gpu: ">=7.5"}}
  - {version: 9.10.2.21, requires: {cuda: "=12"}}
  - {version: 8.9.7.29, requires: {cuda: ">=11 <=12"}}
  - {version: 7.6.5.32, requires: {cuda: "=10"}}
