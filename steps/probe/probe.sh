# shellcheck shell=sh
# Prints a node's facts, one to a line. It runs on every node in every run, so it starts few processes.

# value FILE leaves its first line, or nothing, in $value.
value() {
	value=
	{ read -r value <"$1"; } 2>/dev/null || true
}

# probe SSH_CONNECTION SSHD_DROP_IN PREFIX ACCOUNT CANDIDATE_ID...
probe() {
	echo "connection $1"
	probe_system
	probe_devices
	probe_kernel
	probe_links
	probe_sshd "$2"
	probe_site "$3"
	printf 'job '
	job_holder apply
	echo
	account=$4
	shift 4
	{ getent passwd "$account" "$@"; getent group "$@"; } | while IFS=: read -r name _ id rest; do
		if [ "$name" != "$account" ]; then
			echo "taken $id"
		elif [ "${rest#*:}" != "$rest" ]; then
			echo "account $id"
		fi
	done
}

probe_system() {
	# shellcheck disable=SC1091
	(. /etc/os-release && echo "os $ID@${VERSION_ID-}")
	value /proc/sys/kernel/arch
	echo "arch ${value:-$(uname -m)}"
	echo "cpus $(nproc)"
	value /sys/class/dmi/id/product_name
	echo "model $value"
	value /proc/sys/kernel/hostname
	echo "hostname $value $(timeout 3 hostname -f 2>/dev/null || true)"
	value /var/lib/hpcsetup/ledger/version
	echo "ledger $value"
	[ ! -e /var/lib/hpcsetup/ledger/held ] || echo holds
	[ ! -e /var/lib/hpcsetup/drained ] || echo drained
	PATH=$PATH:/usr/local/cuda/bin:/usr/share/lmod/lmod/libexec
	for tool in nvcc ofed_info ucx_info mpiexec osu_bw lmod srun slurmd nft iptables; do
		if command -v $tool >/dev/null; then
			echo "tool $tool $(command -v $tool)"
			case $tool in
			mpiexec) echo "mpi $(timeout 10 mpiexec --version 2>&1 | head -n 2 | tr '\n' ' ')" ;;
			nvcc) timeout 10 nvcc --version 2>&1 | sed -n 's/.*release \([0-9.]*\).*/nvcc \1/p' ;;
			ofed_info) ofed_info -s 2>&1 | sed -n 's/^[A-Za-z_-]*\([0-9][0-9.-]*\).*/ofed \1/p' ;;
			srun) timeout 10 srun --mpi=list 2>&1 | grep -owE 'none|pmi2|pmix' | sort -u | sed 's/^/pmi /' ;;
			esac
		fi
	done
}

probe_links() {
	ip -o address show scope global up | while read -r _ name _ address _; do
		value "/sys/class/net/$name/speed"
		[ -e "/sys/class/net/$name/device" ] || [ -e "/sys/class/net/$name/bonding" ] || value=
		echo "link $name $address ${value:-0}"
	done
}
