entries:
- component: cuda
  name: cuda
  title: CUDA
  from: conda-forge
  note: nvcc and the runtime
  conda: ["cuda-version={version}", cuda-nvcc-impl, cuda-cudart-dev]
  env: {CUDA_HOME: "{prefix}"}
  paths: {PATH: "{prefix}/bin"}
  versions:
  - {version: "13.2", requires: {gcc: "<=15"}}
  - {version: "13.1", requires: {gcc: "<=15"}}
  - {version: "13.0", requires: {gcc: "<=15"}}
  - {version: "12.9", requires: {gcc: "<=14"}}
  - {version: "12.8", requires: {gcc: "<=14"}}
  - {version: "12.6", requires: {gcc: "<=13"}}
  - {version: "12.4", requires: {gcc: "<=13"}}
