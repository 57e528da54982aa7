stack:
  os: debian@12
  ucx: {use: 1.13.1, from: conda-forge}
  mpi: {use: openmpi@4.1.4, from: conda-forge}
  osu: none
