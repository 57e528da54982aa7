entries:
- component: ofed
  name: inbox
  title: Inbox RDMA
  from: distro
  note: the distribution's rdma-core, for the kernel's own drivers
  os: [debian]
  packages: [rdma-core, ibverbs-providers, ibverbs-utils, rdmacm-utils, infiniband-diags]
