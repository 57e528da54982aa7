stack:
  os: debian@13
  mpi: {use: openmpi@5.0.10, from: conda-forge}
  osu: none
  extras: [cmake@4.4.4, onednn@3.13.4]
