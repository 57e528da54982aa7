# shellcheck shell=sh
# What goes before and after a reboot.

before_reboot=/var/lib/hpcsetup/reboot
drained=/var/lib/hpcsetup/drained

# Mounts that systemd makes on demand, and those of a login, come and go by themselves.
list_mounts() {
	findmnt -rn -o TARGET,FSTYPE | awk '$2 == "autofs" { auto[$1 "/"] } { type[$1] = $2 } END {
		for (path in type) {
			wanted = path !~ /^\/(proc|sys|dev|run|snap|media|var\/lib\/(docker|containers|kubelet))(\/|$)/ && type[path] !~ /^(autofs|squashfs|fuse\.(sshfs|portal|gvfsd-fuse))$/
			for (parent in auto) if (index(path "/", parent) == 1) wanted = 0
			if (wanted) print path
		}
	}' | sort
}

check_rebooted() {
	! cmp -s /proc/sys/kernel/random/boot_id $before_reboot/boot_id || fail "it is waiting for a reboot"
}

# ready_reboot KERNEL
ready_reboot() {
	check_initramfs "$1"
	if initramfs_of "$1"; then
		lister=lsinitramfs
		command -v $lister >/dev/null || lister=lsinitrd
		# shellcheck disable=SC2154
		$lister "$initramfs" | grep -qE '(^|[ /])init( |$)' || fail "$initramfs is damaged, so the node was not rebooted; rebuild it"
	fi
	put_file $before_reboot/mounts 644 "$(list_mounts)
"
	put_file $before_reboot/boot_id 644 "$(cat /proc/sys/kernel/random/boot_id)
"
	sync
}

lost_mounts() {
	list_mounts | comm -13 - $before_reboot/mounts | xargs
}

check_mounts() {
	[ ! -e $before_reboot ] || fail "its mounts have not been seen since the reboot"
}

# sshd is up before network file systems are.
await_mounts() {
	[ -e $before_reboot/mounts ] || return 0
	for _ in $(seq 300); do
		[ -n "$(lost_mounts)" ] || break
		[ "$(systemctl is-system-running)" = starting ] || break
		sleep 1
	done
	[ -z "$(lost_mounts)" ] || fail "$(lost_mounts) did not come back after the reboot; mount it and see to /etc/fstab, or delete $before_reboot"
	rm -r $before_reboot
}

# busy prints who is at work here: at a desktop, under Slurm, on a GPU or an RDMA port, or on the processors.
busy() {
	for session in /run/systemd/sessions/*[0-9]; do
		! grep -qsxE 'TYPE=(x11|wayland)' "$session" || ! grep -qsx CLASS=user "$session" || echo "$(sed -n 's/^USER=//p' "$session") is logged in at its desktop"
	done
	# One slurmstepd is always there, to hold a cgroup; a job's has its id in brackets.
	! pgrep -f '^slurmstepd: .[0-9]' >/dev/null || echo "it is running a Slurm job"
	{
		find /proc/[0-9]*/fd \( -lname '/dev/nvidia[0-9]*' -o -lname '/dev/infiniband/uverbs*' \) 2>/dev/null | cut -d/ -f3
		ps -eo pid=,pcpu=,etimes= | awk '$2 >= 50 && $3 >= 5 { print $1 }'
	} | xargs -r ps -o uid=,user=,comm= -p 2>/dev/null | awk '$1 >= 1000 && $1 < 60000 { print $2, "is running", $3 }'
}

require_idle() {
	who=$(busy | head -n 1)
	[ -z "$who" ] || fail "$who; apply again when it is idle, or with --force"
}

slurm_name() {
	scontrol show aliases "$(hostname -s)" | awk '{ print $1; exit }'
}

# A node that someone else has drained stays theirs.
drain_node() {
	name=$(slurm_name)
	[ -n "$name" ] || return 0
	state=$(scontrol show node "$name") || fail "Slurm does not answer, so the node cannot be drained; set manage: {slurm: false} to go on without it"
	! echo "$state" | grep -qE 'State=[^ ]*(DRAIN|DOWN|FAIL)' || return 0
	put_file $drained 644 "$name"
	scontrol update nodename="$name" state=drain reason=hpcsetup
}

resume_node() {
	[ -e $drained ] || return 0
	name=$(cat $drained)
	state=$(scontrol show node "$name")
	! echo "$state" | grep -qE 'Reason=(hpcsetup|Node unexpectedly rebooted|Not responding)' || scontrol update nodename="$name" state=resume
	rm $drained
}
