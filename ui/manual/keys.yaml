# What each key of a profile is. A type's keys stand once, under its name.
version: The format of the file, which is 1.
name: What reports call the cluster.
preset: A preset to start from. The profile's own keys replace the preset's, and `stack` may then be left out.
catalog: A file with the site's own entries and mirrors.
ssh.config: An ssh_config to use in place of your own.
ssh.user: Who logs in, in place of what ssh_config says. It needs root or sudo.
ssh.jump: Jump hosts as `[user@]host[:port]`, the outermost first, in place of what ssh_config says.
ssh.client: "`builtin` or `openssh`. The default is `openssh` only for a host that needs it."
proxy.url: The site's proxy for every fetch, as `http://[USER@]HOST:PORT`. Its password is asked for, or read from `HPCSETUP_PROXY_PASSWORD`.
proxy.except: Hosts and domains that are reached without it.
nodes.head: Where things are fetched and built, and where users compile. The default is the first compute node.
nodes.compute: A range such as `gpu[01-16,20]`, or a list of them. It may include the head.
nodes.from: A hostfile, CSV file, Ansible inventory or slurm.conf that lists compute nodes, besides any in `compute`.
nodes.group: The Ansible group, or Slurm partition, to take from that file.
nodes.column: The heading of the nodes' column, where it is not a usual one.
stack.os: What the nodes are held to, as in `rocky@9.6`. A node that runs something else is left alone.
stack.gcc: The compiler.
stack.cuda: The CUDA toolkit.
stack.cudnn: cuDNN.
stack.nccl: NCCL.
stack.driver: The GPU driver.
stack.ofed: The RDMA stack's user space, as in `inbox` or `doca@3.2.3`.
stack.kmods: That stack's kernel modules.
stack.ucx: UCX.
stack.mpi: The MPI, as in `openmpi@5.0.10`.
stack.osu: The OSU benchmarks.
stack.extras: "Any other components, as in `[cmake@3.12.2, nccl-tests, {use: mkl, from: vendor}]`."
stack.repositories: The catalog's repositories that `packages` may come from, such as `epel` and `crb`.
stack.packages: The distribution's packages, as `name` or `name=version`.
stack.pip: Requirements for a virtual environment, the module `python`. The workstation's pip (22.2 or later) picks the wheels, and reads version markers as its own Python would, so list what only an older Python needs.
stack.pre: Scripts that run as root before all else. Packages are solved before they run.
stack.post: Scripts that run as root once the software is in.
stack.settings: Values for the catalog's placeholders.
stack.downloads: A directory whose files are used in place of downloads of the same name. Their digests are still checked.
stack.jobs: The most processes in a build. The default is every core.
stack.hold_kernel: "`true` pins the kernel's packages too."
stack.breaks: The file systems that a change of OFED's modules may break, of `lustre`, `beegfs` and `nfs`.
stack.lock_wait: How long to wait for another program that holds the package manager. The default is 10m.
fabric.transport: "`auto` (RDMA if any compute node has an adapter), `rdma` or `tcp`."
fabric.rate: What a link should carry, as in `200gbit`. The default is the port's.
fabric.network: The cluster's subnet. The default is the one that most nodes share.
fabric.rails: The links that every compute node must have. The default is what most have.
fabric.thresholds.warn: The percent of a link's rate below which a node gets a warning. The default is 90.
fabric.thresholds.fail: The percent of a link's rate below which a node is slow. The default is 80.
fabric.thresholds.peers: The percent of its peers' median below which a node is slow. The default is 93.
fabric.thresholds.latency: The multiple of its peers' latency above which a node is slow. The default is 2.1.
fabric.opensm: The nodes that run a subnet manager. None is started unasked.
fabric.ipoib: A subnet for the first InfiniBand interface.
sshd.root_login: "`yes`, `no` or `key`. Like the next two, it stays as the site has it if left out."
sshd.password_login: "`yes` or `no`. `no` also turns off keyboard-interactive logins, and so one-time codes."
sshd.max_startups: sshd's MaxStartups. Where neither the profile nor the site sets it, it becomes `100:30:200`.
sshd.trust: "How users get from node to node: `keys`, for those in `users`, or `hostbased`, for all but system accounts and those in sudoers."
sshd.settings: Other sshd keywords, with their values.
sshd.rollback_after: How long a node waits for a proven login before it undoes a change, from 10s to 1h. The default is 60s.
reboot.wait: How long a node has to come back. The default is 30m.
reboot.batch: How many nodes are down, or take a new version, at once. The default is a quarter of them.
reboot.failures: How many of those may fail before the rest are left alone. The default is 0.
users: Those who get a key that works between the nodes. Users with uid 0 or passwordless sudo are refused.
run_as: The site's account for MPI, in place of the `hpcsetup` account.
account_groups: Local groups for the `hpcsetup` account to join, as sshd's AllowGroups may ask. A group that can become root is refused.
manage.hosts: "`false` leaves /etc/hosts to the site."
manage.sshd: "`false` leaves sshd to the site."
manage.limits: "`false` leaves the limit on locked memory to the site."
manage.pins: "`false` holds no packages."
manage.firewall: "`false` leaves a firewall that blocks MPI as it is."
manage.slurm: "`false` has hpcsetup act as though there were no Slurm."
paths.prefix: Where software goes. The default is /opt/hpcsetup.
paths.modules: Where modulefiles go. The default is the module command's own place.
Component.use: A version or product from `hpcsetup catalog`, or `none`, or `existing`. This alone is the short form.
Component.from: "Its source: `distro`, `vendor`, `source` or `conda-forge`."
Component.with: More conda-forge packages in its prefix, as in `[libcublas-dev]`.
Component.configure: More options for a source build.
Component.url: Another source, as a URL or a local path. With it the version need not be in the catalog.
Component.sha256: That source's digest.
Component.git: That source's git tag or commit.
Component.path: Where an `existing` MPI or OSU is.
Component.module: The modules that load an `existing` MPI or OSU.
Script.run: A file on the workstation. It runs once for each text that it has. This alone is the short form.
Script.check: Shell that succeeds while the script's effect holds. The script runs again when it fails.
Rail.at: A subnet, or a PCI address with `/N` for a later port. This alone is the short form.
Rail.rate: Its data rate. The default is the median of its ports'.
