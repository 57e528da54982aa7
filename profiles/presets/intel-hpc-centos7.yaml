# Intel HPC Platform, the PSXE run time and Intel Python, under a shared /opt/intel.
stack:
  os: centos@7
  cuda: none
  ofed: none
  mpi: none
  extras: [intel-hpc-platform, intelpsxe, intelmkl, intelpython2, intelpython3]
  settings: {region: us-east-1, domain: amazonaws.com}
