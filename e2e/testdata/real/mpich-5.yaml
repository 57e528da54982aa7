stack:
  os: debian@13
  mpi: {use: mpich@5.0.2, from: conda-forge}
  osu: none
