# Intel MPI and MKL from Intel's repository, on whichever system the nodes run.
stack:
  cuda: none
  ofed: inbox
  mpi: {use: intel-mpi@2021.17, from: vendor}
  extras: [{use: mkl@2025.3, from: vendor}, intel-runtime]
