# Apache SINGA for distributed training, on CUDA 10.0 and GPUs up to Turing.
stack:
  os: ubuntu@18.04
  cuda: {use: "10.0", from: vendor}
  cudnn: {use: 7.6.5.32, from: vendor}
  nccl: {use: 2.4.8, from: source}
  mpi: {use: mpich@3.3.2, from: source, configure: [--disable-fortran]}
  extras: [cmake@3.12.2, onednn@1.1, singa]
  packages: [git, build-essential, autoconf, libtool, libprotobuf-dev, libopenblas-dev, libpcre3-dev, protobuf-compiler, wget, swig,
    openssh-server, python3-dev, python3-pip, python3-setuptools, libgoogle-glog-dev]
  # The last releases with wheels for Python 3.6, and what they need there.
  pip: [tqdm==4.64.1, wheel==0.37.1, numpy==1.19.5, setuptools==59.6.0, protobuf==3.19.6, Deprecated==1.2.14, future==1.0.0, onnx==1.6.0,
    six==1.16.0, typing-extensions==4.1.1, wrapt==1.13.3, importlib-resources==5.4.0, zipp==3.6.0]
sshd:
  settings: {PubkeyAuthentication: "yes", PasswordAuthentication: "no"}
