# shellcheck shell=sh disable=SC2154
# Kernel modules, and the initramfs.

module_file() {
	modinfo -k "$2" -n "$1" 2>/dev/null
}

# is_built MODULE DKMS AFTER KERNEL leaves in $why what is wrong. AFTER is a module that it must be younger than.
is_built() {
	why="there is no $1 module for"
	file=$(module_file "$1" "$4") && [ -e "$file" ] || return
	why="DKMS has not installed $2 for"
	[ -z "$2" ] || dkms status -m "$2" -k "$4" 2>/dev/null | grep -q ': installed' || return
	why="$1 is older than OFED's modules for"
	[ -z "$3" ] || [ -z "$(find -L "$(module_file "$3" "$4")" -newer "$file")" ]
}

# These two take MODULE DKMS AFTER, the running kernel, and the next one if it is another.
check_built() {
	is_built "$1" "$2" "$3" "$4" || fail "$why the running kernel $4"
	[ $# = 4 ] || is_built "$1" "$2" "$3" "$5" || fail "$why the next kernel, $5, so do not reboot before an apply"
}

put_built() {
	module=$1 name=$2 after=$3
	shift 3
	[ -n "$name" ] || return 0
	version=$(printf '%s\n' /usr/src/"$name"-[0-9]*/dkms.conf | sort -V | tail -n 1)
	[ -e "$version" ] || fail "the packages left no DKMS source of $name in /usr/src"
	version=${version#/usr/src/"$name"-} version=${version%/dkms.conf}
	for kernel; do
		! is_built "$module" "$name" "$after" "$kernel" || continue
		if ! dkms build --force -m "$name" -v "$version" -k "$kernel" || ! dkms install --force -m "$name" -v "$version" -k "$kernel"; then
			fail_with_log "/var/lib/dkms/$name/$version/build/make.log" "$module did not build for $kernel"
		fi
	done
}

# DKMS signs with a key of the node's own, which the firmware must have been told to trust.
require_enrolled_key() {
	for key in /var/lib/dkms/mok.pub /var/lib/shim-signed/mok/MOK.der; do
		! mokutil --test-key $key 2>/dev/null | grep -q 'already enrolled' || return 0
	done
	fail "Secure Boot is on, and would refuse modules that are built here; enrol DKMS's key with mokutil and the console, choose a signed driver, or turn Secure Boot off"
}

initramfs_of() {
	for initramfs in "/boot/initrd.img-$1" "/boot/initramfs-$1.img"; do
		[ ! -e "$initramfs" ] || return 0
	done
	return 1
}

# A node with no kernel in /boot gets both from the network.
check_initramfs() {
	[ -e "/boot/vmlinuz-$1" ] || return 0
	initramfs_of "$1" || fail "the kernel $1 has no initramfs, and would not boot"
	changed=$(find /etc/modprobe.d/hpcsetup-nouveau.conf "$(module_file mlx_compat "$1")" -newer "$initramfs" 2>/dev/null) || true
	[ -z "$changed" ] || fail "$initramfs is older than $changed"
}

put_initramfs() {
	[ -e "/boot/vmlinuz-$1" ] || return 0
	if command -v update-initramfs >/dev/null; then
		update-initramfs -c -k "$1"
	else
		dracut --force --kver "$1"
	fi
	sync
}

# check_current driver|kmods MODULE fails while the kernel runs something else in its place.
check_current() {
	loaded=/sys/module/$2
	if [ "$1" = driver ]; then
		loaded=/sys/module/nvidia
		[ ! -e /sys/module/nouveau ] || fail "nouveau is still loaded"
	elif [ -e /sys/module/mlx5_core ] && [ ! -e "$loaded" ]; then
		fail "the kernel's own RDMA modules are still loaded"
	fi
	for field in version srcversion; do
		[ ! -e "$loaded/$field" ] || [ "$(cat "$loaded/$field")" = "$(modinfo -F $field "$2" 2>/dev/null)" ] || fail "the ${loaded##*/} module that is loaded is not the one installed"
	done
}
