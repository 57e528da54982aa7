stack:
  os: debian@12
  ofed: inbox
  ucx: {use: ucx, from: distro}
  mpi: {use: openmpi, from: distro}
  osu: none
