# DOCA, CUDA 12 and a CUDA-aware Open MPI 5, for GPUs from Maxwell to Blackwell.
stack:
  os: ubuntu@24.04
  cuda: {use: "12.9", from: vendor}
  cudnn: {use: "9", from: vendor}
  nccl: {use: "2", from: vendor}
  ofed: doca@3.2.3
  ucx: {use: 1.20.1, from: source}
  mpi: {use: openmpi@5.0.10, from: source}
  osu: {use: 7.5.2, from: source}
  extras: [nccl-tests]
