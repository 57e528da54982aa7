preset: intel-hpc-centos7
