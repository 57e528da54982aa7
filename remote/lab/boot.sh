#!/bin/sh
# Runs at each boot of a lab host, before sshd.
set -eu

if [ -n "${LAB_ADDRESS-}" ]; then
	mkdir -p /run/lab
	mount -t 9p -o ro,trans=virtio lab /run/lab
	ip address add "$LAB_ADDRESS" dev eth0
	ip link set eth0 up
	rdma link add rxe0 type rxe netdev eth0
	echo 1 >/sys/devices/system/cpu/cpu1/online
fi

if [ ! -e /etc/hosts ]; then
	install -m 600 /run/lab/host_key /etc/ssh/ssh_host_ed25519_key
	install -m 644 /run/lab/host_key.pub /etc/ssh/ssh_host_ed25519_key.pub
	install -d -m 700 -o admin -g admin /home/admin/.ssh
	install -m 600 -o admin -g admin /run/lab/authorized_keys /home/admin/.ssh/
	# As Debian's installer writes it, with the loopback line that misleads MPI launchers.
	printf '127.0.0.1\tlocalhost\n127.0.1.1\t%s\n' "$(hostname)" >/etc/hosts
fi

ip route del default 2>/dev/null || true
if [ "$LAB_RATE" != 0 ]; then
	# The bucket holds 4 ms of traffic, or the kernel's timers would limit a fast link.
	burst=$((LAB_RATE / 2000))
	tc qdisc replace dev eth0 root tbf rate "${LAB_RATE}bit" burst $((burst > 65536 ? burst : 65536)) latency 50ms
fi
