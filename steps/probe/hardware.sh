# shellcheck shell=sh disable=SC2154
# The kernel's side of a node, read from sysfs and procfs. $root is empty, but in tests.

# values FILE... prints the first word of each after a space, and - for one that is not there.
values() {
	for file; do
		value "$file"
		value=${value%% *}
		printf ' %s' "${value:--}"
	done
}

in_container() {
	[ -e "$root/run/systemd/container" ] || [ -e "$root/.dockerenv" ]
}

probe_devices() {
	# A container sees all its host's devices, and can use only those that it was given.
	! in_container || [ -e /dev/nvidiactl ] || [ -e /dev/infiniband ] || return 0
	for device in "$root"/sys/bus/pci/devices/*; do
		value "$device/vendor"
		case $value in 0x10de | 0x15b3)
			printf 'pci %s' "${device##*/}"
			for name in vendor class device current_link_width max_link_width; do values "$device/$name"; done
			echo
			# From Blackwell on the switches are not on the bus, and a bridge that manages them shows in their place.
			[ ! -d "$device/infiniband" ] || ! grep -qs SW_MNG "$device/vpd" || echo "bridge ${device##*/}"
			;;
		esac
	done
	value "$root/sys/module/nvidia/version"
	echo "driver $value"
	[ ! -e "$root/usr/bin/nvidia-uninstall" ] || echo runfile
	for port in "$root"/sys/class/infiniband/*/ports/*; do
		[ -e "$port" ] || continue
		device=${port%/ports/*} address=- rate=0
		# Soft-RoCE has no hardware behind it, and reports a rate that means nothing.
		if [ -e "$device/device/vendor" ] && [ ! -e "$device/parent" ]; then
			address=$(readlink "$device/device")
			value "$port/rate"
			rate=$value
		fi
		value "$port/state"
		printf 'port %s %s %s %s' "${device##*/}" "${port##*/}" "${address##*/}" "${value#*: }"
		values "$port/link_layer"
		echo " $rate"
		port_link "$port"
		echo "port-link ${device##*/} ${port##*/} $value"
	done
	[ -z "${rate-}" ] || awk '$3 ~ /^(nfs4?|lustre|ceph)$/ { print "mount", $1, $4 }' "$root/proc/mounts" 2>/dev/null || true
}

# port_link PORT leaves the name of its interface, or nothing, in $value.
port_link() {
	value "$1/gid_attrs/ndevs/0"
	[ -z "$value" ] || return 0
	for link in "$1"/../../device/net/*; do
		value "$link/dev_port"
		[ "$value" != $((${1##*/} - 1)) ] || { value=${link##*/} && return; }
	done
	value=
}

probe_kernel() {
	[ ! -e "$root/etc/systemd/system/display-manager.service" ] || echo desktop
	! in_container || return 0
	printf kernel
	values "$root/proc/sys/kernel/osrelease" "$root/proc/sys/kernel/random/boot_id"
	next=$(grubby --default-kernel 2>/dev/null) || next=$(printf '%s\n' "$root"/boot/vmlinuz-[1-9]* | sort -V | tail -n 1)
	[ -e "$next" ] && echo " ${next##*/vmlinuz-}" || echo
	for variable in "$root"/sys/firmware/efi/efivars/SecureBoot-*; do
		[ ! -e "$variable" ] || [ "$(od -An -j4 -tu1 "$variable" | tr -d ' ')" != 1 ] || echo secure-boot
	done
	[ ! -s "$root/etc/crypttab" ] || [ ! -r "$root/etc/crypttab" ] || [ -e "$root/usr/bin/clevis" ] ||
		awk '$1 !~ /^#|^$/ && $3 ~ /^(none|-)?$/ && $4 !~ /tpm2-|keyscript|noauto/ { print "passphrase" }' "$root/etc/crypttab"
	[ ! -e "$root/sys/module/nouveau" ] || echo nouveau
	[ ! -e "$root/sys/module/ko2iblnd" ] || echo rdma-user lustre
	[ ! -e "$root/sys/module/beegfs" ] || echo rdma-user beegfs
	[ ! -e "$root/sys/module/rpcrdma" ] || ! grep -qs 'proto=rdma' "$root/proc/mounts" || echo rdma-user nfs
}
