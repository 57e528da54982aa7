stack:
  os: debian@13
  gcc: "13"
  cuda: {use: "13.0", from: conda-forge}
  mpi: none
