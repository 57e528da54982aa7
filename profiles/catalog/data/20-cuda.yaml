repositories:
- name: cuda
  os: [deb, el@7, el@8, el@9]
  url: &cuda https://developer.download.nvidia.com/compute/cuda/repos/{cuda_os}/{cuda_arch}/
  keys: ["https://developer.download.nvidia.com/compute/cuda/repos/{cuda_os}/{cuda_arch}/{cuda_key}"]
  fingerprints:
  - EB693B3035CD5710E231E123A4B469963BF863CC
  - 610C7B14E068A878070DA4E99CD0A493D42D0685
  - 14BAFBC7562AD710CA04E69905FBB6DA60DF8A40
  - 02182E60104FCDC26EAE1B8597A5D4CB8793F200
  priority: 1
# No published fingerprint of this key was found, so it needs consent.
- {name: cuda, os: [el@10], url: *cuda, keys: ["https://developer.download.nvidia.com/compute/cuda/repos/{cuda_os}/{cuda_arch}/CDF6BA43.pub"], priority: 1}

entries:
- name: cuda
  title: CUDA
  from: vendor
  note: the whole toolkit
  uses: [gcc]
  repositories: [cuda]
  packages: ["cuda-toolkit-{version.x-y}"]
  holds: ["*-{version.x-y}"]
  prefix: /usr/local/cuda-{version}
  env: &home {CUDA_HOME: "{prefix}"}
  paths: {PATH: "{prefix}/bin", LD_LIBRARY_PATH: "{prefix}/lib64"}
  verify: &compiles ["verify_nvcc {version}"]
  versions:
  - {version: "13.3", requires: &13 {gcc: ">=6 <=15", gpu: ">=7.5 <=12.1", driver: ">=580"}, os: &os13 [el@8, el@9, el@10, ubuntu@22.04, ubuntu@24.04, debian]}
  - {version: "13.2", requires: *13, os: *os13}
  - {version: "13.1", requires: *13, os: *os13}
  - {version: "13.0", requires: *13, os: [el@8, el@9, el@10, ubuntu@22.04, ubuntu@24.04, debian@12]}
  # Last of its line, so that it is not proposed where the sets that others have built together are at hand.
  - {version: "13.4", requires: *13, os: [el@8, el@9, el@10, ubuntu@22.04, ubuntu@24.04, ubuntu@26.04, debian]}
  - {version: "12.9", requires: &129 {gcc: ">=6 <=14", glibc: ">=2.27", gpu: ">=5.0 <=12.1", driver: ">=525"}, os: &os125 [el@8, el@9, ubuntu@20.04, ubuntu@22.04, ubuntu@24.04, debian@12]}
  - {version: "12.8", requires: &128 {gcc: ">=6 <=14", glibc: ">=2.27", gpu: ">=5.0 <=12.0 <>10.3", driver: ">=525"}, os: *os125}
  - {version: "12.6", requires: &124 {gcc: ">=6 <=13", gpu: ">=5.0 <=9.0", driver: ">=525"}, os: *os125}
  - {version: "12.5", requires: *124, os: *os125}
  - {version: "12.4", requires: *124, os: &os123 [el@8, el@9, ubuntu@20.04, ubuntu@22.04, debian@12]}
  - {version: "12.3", requires: &120 {gcc: ">=6 <=12", gpu: ">=5.0 <=9.0", driver: ">=525"}, os: *os123}
  - {version: "12.2", requires: *120, os: [el@8, el@9, ubuntu@20.04, ubuntu@22.04]}
  - {version: "12.1", requires: *120, os: &os117 [el@8, el@9, ubuntu@18.04, ubuntu@20.04, ubuntu@22.04]}
  - {version: "12.0", requires: *120, os: *os117}
  - {version: "11.8", requires: {gcc: ">=6 <=11", gpu: ">=3.5 <=9.0", driver: ">=450"}, os: *os117}
  - {version: "11.7", requires: &114 {gcc: ">=6 <=11", gpu: ">=3.5 <=8.6", driver: ">=450"}, os: *os117}
  - {version: "11.6", requires: *114, os: &os114 [el@8, ubuntu@18.04, ubuntu@20.04]}
  - {version: "11.5", requires: *114, os: *os114}
  - {version: "11.4", requires: *114, os: *os114}
  - {version: "11.3", requires: &111 {gcc: "<=10", gpu: ">=3.5 <=8.6", driver: ">=450"}, os: &os110 [el@7, el@8, ubuntu@18.04, ubuntu@20.04]}
  - {version: "11.2", requires: *111, os: *os110}
  - {version: "11.1", requires: *111, os: *os110}
  - {version: "11.0", requires: {gcc: "<=9", gpu: ">=3.5 <=8.0", driver: ">=450"}, os: *os110}
  - {version: "10.2", requires: {gcc: "<=8", gpu: ">=3.0 <=7.5", driver: ">=440"}, os: [el@7, el@8, ubuntu@18.04], arch: [x86_64]}
  - {version: "10.1", requires: {gcc: "<=8", gpu: ">=3.0 <=7.5", driver: ">=418"}, os: [el@7, el@8, ubuntu@18.04], arch: [x86_64]}
  - {version: "10.0", requires: {gcc: "<=7", gpu: ">=3.0 <=7.5", driver: ">=410"}, os: [el@7, ubuntu@18.04], arch: [x86_64]}

- name: cuda
  title: CUDA
  from: conda-forge
  note: nvcc and the runtime
  uses: [gcc]
  conda: ["cuda-version={version}", cuda-nvcc-impl, cuda-cudart-dev, cuda-driver-dev]
  # Builds look for a toolkit laid out as NVIDIA's is.
  build: ln -s lib "$(echo targets/*)/lib64"
  home: "{prefix}/targets/{cuda_arch}-linux"
  env: *home
  paths: {PATH: "{prefix}/bin"}
  verify: *compiles
  when:
  - {if: version<13.2, requires: {glibc: "<=2.41"}}
  # glibc 2.41 declares these four too, and the declarations must agree.
  - if: version<13 glibc>=2.41
    build: |
      ln -s lib "$(echo targets/*)/lib64"
      sed -i -E 's/^(extern .* (sin|cos)pif?\([a-z]+ x\));/\1 noexcept (true);/' targets/*/include/crt/math_functions.h
  versions:
  - {version: "13.3", requires: *13}
  - {version: "13.2", requires: *13}
  - {version: "13.1", requires: *13}
  - {version: "13.0", requires: *13}
  - {version: "12.9", requires: *129}
  - {version: "12.8", requires: *128}
  - {version: "12.6", requires: *124}
  - {version: "12.4", requires: *124}

- name: cuda
  title: CUDA
  from: conda-forge
  note: libraries only, with no nvcc
  runtime_only: true
  conda: ["cudatoolkit={version}"]
  env: *home
  paths: {LD_LIBRARY_PATH: "{prefix}/lib"}
  verify: ["verify_links {prefix}/lib/libcudart.so"]
  versions:
  - {version: "11.8", requires: {gpu: ">=3.5 <=9.0", driver: ">=450"}}
  - {version: "11.2", requires: {gpu: ">=3.5 <=8.6", driver: ">=450"}, arch: [x86_64]}
  - {version: "10.2", requires: {gpu: ">=3.0 <=7.5", driver: ">=440"}, arch: [x86_64]}
  - {version: "10.0", requires: {gpu: ">=3.0 <=7.5", driver: ">=410"}, arch: [x86_64]}

- name: cuda
  title: CUDA
  from: distro
  note: from non-free, with its own compiler
  packages: ["nvidia-cuda-toolkit={version}*"]
  holds: ["nvidia-cuda-*", "libcudart1*", "libcublas*", "libcufft*", "libcurand*", "libcusolver*", "libcusparse*", "libnpp*", "libnvrtc*"]
  links: {nvcc: /usr/bin/nvcc}
  home: /usr
  paths: {PATH: "{prefix}/bin"}
  verify: *compiles
  versions:
  - {version: "12.4", os: [debian@13], requires: {gpu: ">=5.0 <=9.0", driver: ">=525"}}
  - {version: "11.8", os: [debian@12], requires: {gpu: ">=3.5 <=9.0", driver: ">=450"}}
