stack:
  os: debian@12
  cuda: {use: "10.0", from: conda-forge}
  cudnn: 7.6.5.32
  mpi: {use: mpich@3.3.2, from: conda-forge}
  osu: none
