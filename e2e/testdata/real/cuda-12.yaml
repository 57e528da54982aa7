stack:
  os: debian@13
  cuda: {use: "12.9", from: conda-forge}
  mpi: none
