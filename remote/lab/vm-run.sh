#!/bin/sh
# Runs in a host's container, and hands its address and its link to a virtual machine.
set -eu

address=$(ip -o -4 address show eth0 | awk '{ print $4 }')
mac=$(sed 's/^02:00/02:01/' /sys/class/net/eth0/address)
ip address flush eth0
ip tuntap add tap0 mode tap
ip link add br0 type bridge
for link in eth0 tap0; do ip link set $link master br0 up; done
ip link set br0 up

# Newer processors' string and paging features are slow to emulate. And the second processor starts after the boot,
# since a kernel that boots on two emulated ones can stall.
accelerator='-accel tcg -cpu SandyBridge' emulated='maxcpus=1 norandmaps init_on_alloc=0'
[ ! -e /dev/kvm ] || accelerator='-accel kvm -cpu host' emulated=
[ -e /disk.qcow2 ] || qemu-img create -q -f qcow2 -F qcow2 -b /base.qcow2 /disk.qcow2
# shellcheck disable=SC2086
exec qemu-system-x86_64 $accelerator -smp 2 -m 3072 -nodefaults -display none -serial stdio -device virtio-rng-pci \
	-kernel /vmlinuz -initrd /initrd.img -drive file=/disk.qcow2,if=virtio,cache=unsafe \
	-netdev tap,id=net,ifname=tap0,script=no,downscript=no -device "virtio-net-pci,netdev=net,mac=$mac,romfile=" \
	-virtfs local,path=/run/lab,mount_tag=lab,security_model=none,readonly=on \
	-append "root=/dev/vda rw quiet console=ttyS0 net.ifnames=0 mitigations=off $emulated systemd.hostname=$(hostname) systemd.setenv=LAB_RATE=$LAB_RATE systemd.setenv=LAB_ADDRESS=$address"
