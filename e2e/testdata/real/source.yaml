stack:
  os: debian@12
  cuda: none
  ofed: inbox
  ucx: {use: 1.13.1, from: source, configure: [CFLAGS=-O1]}
  mpi: {use: openmpi@4.1.4, from: source, configure: [--disable-mpi-fortran, --disable-oshmem, --disable-io-romio, CFLAGS=-O0]}
  osu: none
