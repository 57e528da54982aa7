# shellcheck shell=sh

# rank DEADLINE SENDER_ENV RECEIVER_ENV COMMAND... is what mpiexec starts. It says where it landed, then becomes osu_bw.
# shellcheck disable=SC2016,SC2034
rank='rank=${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-${PMIX_RANK:-0}}}; echo "::rank $rank $(uname -n)"; deadline=$1; if [ "$rank" = 0 ]; then settings=$2; else settings=$3; fi; shift 3; exec env $settings timeout --foreground -k 2 "$deadline" "$@"'

# packets_sent DEVICE PORT. Soft-RoCE has only the second counter.
packets_sent() {
	port=/sys/class/infiniband/$1/ports/$2
	echo "::packets $(cat "$port/counters/port_xmit_packets" 2>/dev/null || cat "$port/hw_counters/sent_pkts")"
}
