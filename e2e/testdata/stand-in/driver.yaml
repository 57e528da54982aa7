stack:
  os: debian@12
  driver: {use: nvidia-open@580, from: vendor}
  mpi: none
