#!/bin/sh
# Makes the bare node in $1 into a disk, and then into the container that runs a virtual machine from that disk.
set -eu
root=$1

echo '/dev/vda / ext4 defaults 0 1' >"$root/etc/fstab"
printf '%s\n' 9pnet_virtio 9p rdma_rxe >"$root/etc/modules-load.d/lab.conf"
rm "$root/etc/hostname"
# With every driver in it, an emulated machine takes a quarter of an hour to rebuild its initramfs.
printf '%s\n' virtio_pci virtio_blk virtio_net ext4 crc32c_generic >>"$root/etc/initramfs-tools/modules"
echo MODULES=list >"$root/etc/initramfs-tools/conf.d/lab"
chroot "$root" update-initramfs -u -k all >/dev/null

# The disk must not hold what is mounted here for the build.
copy=$(mktemp -d -p "$(dirname "$root")")
trap 'rm -rf "$copy"' EXIT
tar -c -C "$root" --exclude='./dev/*' --exclude='./proc/*' --exclude='./sys/*' --exclude='./var/lib/apt/lists/*' --exclude='*.deb' \
	--exclude=./usr/sbin/policy-rc.d --exclude='./etc/apt/apt.conf.d/*mmdebstrap' --exclude='./etc/dpkg/dpkg.cfg.d/*mmdebstrap' --exclude='./tmp/*' . | tar -x -C "$copy"
[ ! -e "$copy/sbin/start-stop-daemon.REAL" ] || mv "$copy/sbin/start-stop-daemon.REAL" "$copy/sbin/start-stop-daemon"
mke2fs -q -t ext4 -d "$copy" "$root/disk.raw" 16G

chroot "$root" qemu-img convert -O qcow2 /disk.raw /base.qcow2
rm "$root/disk.raw"
install -m 755 "$(dirname "$0")/vm-run.sh" "$root/usr/local/sbin/lab-vm"
