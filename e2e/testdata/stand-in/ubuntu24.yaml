stack:
  os: ubuntu@24.04
  cuda: {use: "12.9", from: vendor}
  cudnn: {use: "9", from: vendor}
  nccl: {use: "2", from: vendor}
  ofed: doca@3.2.3
  mpi: {use: intel-mpi@2021.17, from: vendor}
  osu: none
  extras: [{use: mkl@2025.3, from: vendor}]
