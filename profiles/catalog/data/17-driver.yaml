entries:
- component: driver
  name: nvidia-open
  title: open NVIDIA driver
  from: vendor
  repositories: [cuda, epel, crb]
  kernel_module: nvidia
  dkms: nvidia
  packages: ["nvidia-open={version}.*"]
  switch_packages: &manager ["nvidia-fabricmanager={version}.*"]
  lockstep: [nvidia-open, nvidia-fabricmanager]
  prefers: &branch ["*nvidia*={version}.*", "cuda-drivers*={version}.*", "libcuda*1={version}.*", "libnv*1={version}.*", "libxnvctrl*={version}.*"]
  holds: &all ["nvidia-driver*", "nvidia-open*", "*nvidia*dkms*", "nvidia-fabric*", "libnvidia-*", "cuda-drivers*", "nvidia-utils*", nvidia-smi, libcuda1,
    "firmware-nvidia*", "nvidia-kernel*", "nvidia-headless*", "linux-modules-nvidia*"]
  replaces: &older ["*nvidia*", "cuda-drivers*", "libcuda1", "libxnvctrl*"]
  requires: &turing {gpu: ">=7.5"}
  when:
  - {if: gpu>=10, switch_packages: [nvlsm, infiniband-diags]}
  versions:
  - {version: "580", note: long-term support, os: &os580 [el@8, el@9, el@10, ubuntu@22.04, ubuntu@24.04, debian@12]}
  - {version: "595", os: [el@8, el@9, el@10, ubuntu@22.04, ubuntu@24.04, debian]}
  - {version: "610", os: [el@8, el@9, el@10, ubuntu@22.04, ubuntu@24.04, ubuntu@26.04, debian]}

- component: driver
  name: nvidia
  title: proprietary NVIDIA driver
  from: vendor
  repositories: [cuda, epel, crb]
  kernel_module: nvidia
  dkms: nvidia
  packages: ["cuda-drivers={version}.*"]
  lockstep: [cuda-drivers, "nvidia-fabric*manager*"]
  prefers: *branch
  holds: *all
  replaces: *older
  when:
  - {if: version>=580, switch_packages: *manager}
  - {if: version<580 deb, switch_packages: ["nvidia-fabricmanager-{version}"]}
  - {if: version<580 rpm, switch_packages: ["nvidia-fabric-manager={version}.*"]}
  versions:
  - {version: "580", note: the last for Maxwell to Volta, requires: &maxwell {gpu: ">=5.0 <=9.0"}, os: *os580}
  - {version: "530", note: ended, requires: *maxwell, os: [el@7, ubuntu@18.04, ubuntu@20.04]}
  - {version: "470", note: ended; the last for Kepler, requires: {gpu: ">=3.0 <=8.6"}, os: [el@7, el@8, ubuntu@18.04, ubuntu@20.04]}

# Canonical signs these, so they load under Secure Boot.
- component: driver
  name: nvidia-open
  title: open NVIDIA driver
  version: "580"
  from: distro
  os: &ubuntu [ubuntu@22.04, ubuntu@24.04, ubuntu@26.04]
  requires: *turing
  kernel_module: nvidia
  signed: true
  packages: ["linux-modules-nvidia-{version}-server-open-{kernel}", "nvidia-headless-no-dkms-{version}-server-open", "nvidia-utils-{version}-server"]
  desktop_packages: ["nvidia-driver-{version}-server-open"]
  switch_packages: &canonical-manager ["nvidia-fabricmanager-{version}"]
  lockstep: &canonical ["nvidia-utils-*", "nvidia-fabricmanager-*"]
  holds: *all
  replaces: *older

- component: driver
  name: nvidia
  title: proprietary NVIDIA driver
  version: "580"
  from: distro
  os: *ubuntu
  requires: *maxwell
  kernel_module: nvidia
  signed: true
  packages: ["linux-modules-nvidia-{version}-server-{kernel}", "nvidia-headless-no-dkms-{version}-server", "nvidia-utils-{version}-server"]
  desktop_packages: ["nvidia-driver-{version}-server"]
  switch_packages: *canonical-manager
  lockstep: *canonical
  holds: *all
  replaces: *older

- component: driver
  name: nvidia-open
  title: open NVIDIA driver
  from: distro
  note: from non-free
  requires: {gpu: ">=7.5 <=9.0", switches: "=0"}
  kernel_module: nvidia-current-open
  dkms: nvidia-current-open
  packages: ["nvidia-open-kernel-dkms={version}.*", nvidia-smi, libcuda1, nvidia-persistenced]
  desktop_packages: [nvidia-driver]
  holds: *all
  replaces: *older
  versions: &debian
  - {version: "550", note: from non-free; NVIDIA has ended it, os: [debian@13]}
  - {version: "535", note: from non-free; NVIDIA has ended it, os: [debian@12]}

- component: driver
  name: nvidia
  title: proprietary NVIDIA driver
  from: distro
  note: from non-free
  requires: {gpu: ">=5.0 <=9.0", switches: "=0"}
  kernel_module: nvidia-current
  dkms: nvidia-current
  packages: ["nvidia-kernel-dkms={version}.*", nvidia-smi, libcuda1, nvidia-persistenced]
  desktop_packages: [nvidia-driver]
  holds: *all
  replaces: *older
  versions: *debian
