# shellcheck shell=sh
# RDMA ports, the subnet manager, and IP over InfiniBand.

port_states() {
	cat /sys/class/infiniband/*/ports/*/state 2>/dev/null || true
}

check_ports() {
	case $(port_states) in
	*ACTIVE*) ;;
	*INIT*) fail "its port is waiting for a subnet manager; start one on a switch, or name a node for it in fabric.opensm" ;;
	'') fail "its adapter has no RDMA device; see dmesg, and that the kernel has mlx5_ib" ;;
	*) fail "every RDMA port is down; check the cable, or set fabric.transport to tcp" ;;
	esac
}

await_ports() {
	[ -n "$(port_states)" ] || modprobe -a ib_uverbs ib_umad mlx5_ib mlx4_ib || true
	for _ in $(seq 90); do
		! port_states | grep -q ACTIVE || break
		sleep 1
	done
}

opensm_unit() {
	systemctl cat opensmd.service >/dev/null 2>&1 && echo opensmd || echo opensm
}

check_opensm() {
	check_service "$(opensm_unit)"
}

put_opensm() {
	put_service "$(opensm_unit)"
}

check_ipoib() {
	ip -o address | grep -qF " $1 " || fail "it does not have the address $1"
	check_service hpcsetup-ipoib
}

# A unit of our own serves whichever program manages the other interfaces.
put_ipoib() {
	modprobe ib_ipoib
	interface=$(grep -lx 32 /sys/class/net/*/type | cut -d/ -f5 | head -n 1)
	[ -n "$interface" ] || fail "it has no InfiniBand interface; take fabric.ipoib out"
	unit=/etc/systemd/system/hpcsetup-ipoib.service
	[ ! -e $unit ] || systemctl stop hpcsetup-ipoib
	remember_file $unit
	put_file $unit 644 "[Unit]
Description=The IPoIB address that hpcsetup gave this node
After=openibd.service network.target

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/sh -c 'modprobe ib_ipoib; until ip link set $interface up; do sleep 1; done; ip address replace $1 dev $interface'
ExecStop=/bin/sh -c 'ip address delete $1 dev $interface'
TimeoutStartSec=120

[Install]
WantedBy=multi-user.target
"
	systemctl daemon-reload
	put_service hpcsetup-ipoib
}
