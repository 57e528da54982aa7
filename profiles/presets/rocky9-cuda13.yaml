# DOCA, CUDA 13 and a CUDA-aware Open MPI 5, for GPUs from Turing on.
stack:
  os: rocky@9
  cuda: {use: "13.0", from: vendor}
  cudnn: {use: "9", from: vendor}
  nccl: {use: "2", from: vendor}
  ofed: doca@3.2.3
  ucx: {use: 1.20.1, from: source}
  mpi: {use: openmpi@5.0.10, from: source}
  osu: {use: 7.5.2, from: source}
  extras: [nccl-tests]
