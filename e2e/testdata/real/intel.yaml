stack:
  os: debian@13
  mpi: {use: intel-mpi@2021.17, from: conda-forge}
  extras: [{use: mkl@2025.3, from: conda-forge}]
