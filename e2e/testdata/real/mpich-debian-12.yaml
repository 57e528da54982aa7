stack:
  os: debian@12
  mpi: {use: mpich, from: distro}
  osu: none
