stack:
  os: debian@12
  driver: {use: nvidia@535, from: distro}
  mpi: none
