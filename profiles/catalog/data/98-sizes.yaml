# Megabytes to download on x86_64. Written by `make test-full RUN=Sizes ARGS=-update`.
sizes:
  cuda@13.2 from conda-forge: 110
  cuda@13.1 from conda-forge: 109
  cuda@13.0 from conda-forge: 102
  cuda@12.9 from conda-forge: 100
  cuda@12.8 from conda-forge: 97
  cuda@12.6 from conda-forge: 66
  cuda@12.4 from conda-forge: 67
  cuda@11.8 from conda-forge: 725
  cuda@11.2 from conda-forge: 670
  cuda@10.2 from conda-forge: 377
  cuda@10.0 from conda-forge: 287
  mvapich@4.1 from conda-forge: 59
  mvapich@4.0 from conda-forge: 45
  openmpi@5.0.11 from conda-forge: 64
  openmpi@5.0.10 from conda-forge: 64
  openmpi@5.0.8 from conda-forge: 63
  openmpi@4.1.6 from conda-forge: 16
  openmpi@4.1.4 from conda-forge: 15
  mpich@5.0.2 from conda-forge: 53
  mpich@4.3.2 from conda-forge: 47
  mpich@4.2.3 from conda-forge: 51
  mpich@3.3.2 from conda-forge: 17
  intel-mpi@2021.17 from conda-forge: 73
  intel-mpi@2021.14 from conda-forge: 65
