stack:
  os: debian@13
  ofed: inbox
  mpi: {use: mvapich@4.1, from: conda-forge}
