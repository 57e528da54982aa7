stack:
  os: debian@13
  mpi: {use: mpich, from: distro}
  osu: none
