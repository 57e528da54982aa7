# The distribution's Open MPI over TCP, on whichever system the nodes run.
stack:
  cuda: none
  ofed: none
  ucx: none
  mpi: {use: openmpi, from: distro}
fabric: {transport: tcp}
