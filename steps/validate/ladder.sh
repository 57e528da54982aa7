# shellcheck shell=sh
# What must hold before MPI can start, as the job's user sees it.

resolve() {
	for name; do
		timeout 5 getent ahosts "$name" | { read -r address _ || true; echo "::name $name $address"; }
	done
}

look_for_job() {
	# One slurmstepd is always there, to hold a cgroup; a job's has its id in brackets.
	! pgrep -f '^slurmstepd: .[0-9]' >/dev/null || echo ::job
}

# find_programs MPIEXEC OSU_BW OSU_LATENCY OSU_BARRIER
find_programs() {
	for program in "$1" "$2"; do
		[ -x "$program" ] || echo "::lacks $program"
	done
	# Given a link, ldd would look for the libraries beside the link.
	ldd "$(readlink -f "$2")" 2>/dev/null | awk -v program="$2" '/=> not found/ { print "::lacks", $1 ", which", program, "needs" }'
	[ ! -x "$3" ] || echo ::can latency
	[ ! -x "$4" ] || echo ::can barrier
	! grep -qs validation-warmup "$2" || echo ::can compare
	! grep -qs cudaMalloc "$2" || echo ::can cuda
	! { env; cat "${1%/*/*}/etc/openmpi-mca-params.conf" /etc/openmpi*/openmpi-mca-params.conf .openmpi/mca-params.conf; } 2>/dev/null |
		grep -qE '^[[:space:]]*(OMPI_MCA_)?(btl|oob)_tcp_if_exclude' || echo ::can exclude
}

knock='ssh -F /dev/null -o BatchMode=yes -o ConnectTimeout=2'

# log_in HOST OWN_ADDRESS also has that host call back to a high port, as a launcher's daemon will. ssh itself is what listens there.
log_in() {
	port=$((50000 + $$ % 10000))
	# The deadline is for a start-up file that waits.
	if said=$(timeout 15 ssh -o BatchMode=yes -o ConnectTimeout=5 -o ControlPath=none -L "[$2]:$port:localhost:1" "$1" "$knock -p $port $2; true" 2>&1 </dev/null); then
		case $said in *"connect to host $2 port $port:"*) echo ::shielded ;; esac
	else
		echo "::refused $(echo "${said:-it hangs}" | tr -d '\r' | tail -n 1)"
	fi
}

# knock ADDRESS needs no login. Where nothing listens, the kernel refuses at once; silence, or another answer, is a firewall's.
knock() {
	! $knock -p 49999 "$1" 2>&1 </dev/null | grep -qE 'timed out|No route' || echo ::blocked
}

# route FROM TO
route() {
	ip -o route get "$2" from "$1" 2>/dev/null | sed -n 's/.* dev \([^ ]*\).*/::route \1/p'
}

# trait NAME COMMAND...
trait() {
	name=$1
	shift
	value=$("$@" 2>/dev/null | head -n 1) || true
	[ -z "$value" ] || printf '::trait %s\t%s\n' "$name" "$value"
}

# acs prints the access control of each bridge above a device, which can send peer traffic the long way round. It needs root.
acs() {
	readlink -f "$1" | grep -oE '[0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]' | sed '$d' | while read -r bridge; do setpci -s "$bridge" ECAP_ACS+6.w; done | xargs
}

queue() {
	tc qdisc show dev "$1" | awk '{ printf "%s", $2; for (i = 3; i < NF; i++) if ($i == "rate") printf " at %s", $(i + 1); print "" }'
}

# describe SYSFS PORT LINK prints what can set a slow node apart.
describe() {
	port=$1/ports/$2 link=/sys/class/net/$3
	trait 'PCIe width' sed 's/^/x/' "$1/device/current_link_width"
	trait 'PCIe speed' cat "$1/device/current_link_speed"
	trait 'PCIe ACS' acs "$1/device"
	trait rate cat "$port/rate" "$link/speed"
	trait MTU cat "$link/mtu"
	trait firmware cat "$1/fw_ver"
	trait 'queue discipline' queue "$3"
	trait 'CPU governor' cat /sys/devices/system/cpu/cpu0/cpufreq/scaling_governor
	trait kernel uname -r
	for counter in "$port"/counters/*error* "$port"/counters/link_downed "$port"/counters/port_xmit_discards "$port"/hw_counters/*_err "$link"/statistics/*_errors; do
		count=$(cat "$counter" 2>/dev/null) && printf '::count %s\t%s\n' "${counter##*/}" "$count"
	done || true
}
