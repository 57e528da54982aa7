stack:
  os: debian@13
  ofed: inbox
  ucx: {use: ucx, from: distro}
  mpi: {use: openmpi, from: distro}
  osu: none
