# shellcheck shell=sh

# rank DEADLINE SETTINGS COMMAND... is what a launcher starts. It moves next to its adapter, says where it is, and becomes the command.
# shellcheck disable=SC2016,SC2034
rank='host=$(uname -n) deadline=$1 near=; eval "$2"; shift 2; [ ! -e "$near/local_cpulist" ] || taskset -cp "$(cat "$near/local_cpulist")" $$ >/dev/null 2>&1; echo "::rank ${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-${PMIX_RANK:-${SLURM_PROCID:-0}}}} $host $(ulimit -l)"; exec timeout --foreground -k 2 "$deadline" "$@"'

# sent_on_port DEVICE PORT prints the most that its packets can have carried. Soft-RoCE has only the second counter.
sent_on_port() {
	port=/sys/class/infiniband/$1/ports/$2
	echo "::sent $((4096 * $(cat "$port/counters/port_xmit_packets" 2>/dev/null || cat "$port/hw_counters/sent_pkts")))"
}

sent_on_link() {
	echo "::sent $(cat "/sys/class/net/$1/statistics/tx_bytes")"
}

# reap SECONDS ADDRESS... ends the daemon that a launch from there has just left here, as one does that cannot call its launcher back.
reap() {
	age=$1
	shift
	ps -u "$(id -u)" -o pid=,etimes=,comm= | awk -v age="$age" '$2 <= age && $3 ~ /^(hydra_|pmi_proxy|orted|prted)/ { print $1 }' | while read -r pid; do
		from=$(tr '\0' '\n' <"/proc/$pid/environ" | sed -n 's/^SSH_CONNECTION=\([^ ]*\) .*/\1/p')
		case " $* " in *" ${from:-nowhere} "*) pkill -P "$pid" || true; kill -9 "$pid" ;; esac
	done 2>/dev/null || true
}
