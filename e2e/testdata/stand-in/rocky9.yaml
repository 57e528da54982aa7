stack:
  os: rocky@9
  cuda: {use: "13.0", from: vendor}
  cudnn: {use: "9", from: vendor}
  nccl: {use: "2", from: vendor}
  ofed: doca@3.2.3
  mpi: none
