# shellcheck shell=sh disable=SC2154
# A node's own name in /etc/hosts.

# without_own_name prints /etc/hosts with this node's name off its loopback lines, which stay as comments.
# The resolver prefers loopback wherever the line stands, and MPICH then hands that address to its peers.
without_own_name() {
	read -r name </proc/sys/kernel/hostname
	awk "$@" -v name="${name%%.*}" '$1 !~ /^(127\.|::1$)/ { if (!quiet) print; next } {
		kept = ""; found = 0
		for (i = 2; i <= NF && $i !~ /^#/; i++) if ($i == name || index($i, name ".") == 1) found = 1; else kept = kept " " $i
		if (quiet && found) exit 1
		if (!found) { if (!quiet) print; next }
		print "# Before hpcsetup: " $0
		if (kept != "") print $1 kept " # By hpcsetup"
	}' /etc/hosts
}

check_own_name() {
	without_own_name -v quiet=1 || fail "/etc/hosts gives this node's own name a loopback address"
}

free_own_name() {
	put_file /etc/hosts 644 "$(without_own_name -v quiet=0)
"
}
