stack:
  os: debian@12
  cuda: {use: "11.8", from: distro}
  mpi: none
