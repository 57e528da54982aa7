# shellcheck shell=sh disable=SC2154
# The survey, the ledger, mounts, names, services and links.

ledger=/var/lib/hpcsetup/ledger

# objection SHELL leaves in $objection why the shell failed, or nothing.
objection() {
	# A failure that is tested for would switch -e off inside.
	set +e
	objection=$(
		set -e
		eval "$1" 2>&1 </dev/null
	)
	status=$?
	set -e
	if [ $status = 0 ]; then
		objection=
	else
		objection=$(printf %s "${objection##*::fail }" | tail -n 2 | tr '\t\r\n' '   ')
		objection=${objection:-it failed with status $status}
	fi
}

# survey INDEX CHECK REQUIREMENTS prints the index, why the check fails, and why it cannot be put right.
survey() {
	objection "$2"
	gap=$objection
	[ -z "$gap" ] || objection "$3"
	printf '%s\t%s\t%s\n' "$1" "$gap" "$objection"
}

open_ledger() {
	if [ ! -s $ledger/version ]; then
		install -d -m 755 ${ledger%/*}
		install -d -m 700 $ledger $ledger/before
		echo 1 >$ledger/version
	fi
}

# remember KIND NAME [DETAIL] notes a change in the ledger, once, before it is made.
remember() {
	open_ledger
	remembered "$1" "$2" || printf '%s\t%s\t%s\n' "$1" "$2" "${3-}" >>$ledger/journal
}

remembered() {
	grep -qsF "$(printf '%s\t%s\t' "$1" "$2")" $ledger/journal
}

# remember_file FILE also keeps what the site had there.
remember_file() {
	! remembered file "$1" || return 0
	if [ -e "$1" ]; then
		open_ledger
		cp -pL --parents "$1" $ledger/before
		remember file "$1" saved
	else
		remember file "$1" absent
	fi
}

require_ours() {
	[ ! -e "$1" ] || [ -e "$1/.hpcsetup" ] || remembered file "$1" || grep -qs 'Managed by hpcsetup' "$1" ||
		fail "$1 exists and is not hpcsetup's; move it away, or set another place under paths in the profile"
}

# mount_of PATH COLUMN reads the mount that holds a path, or would.
mount_of() {
	path=$1
	while [ ! -e "$path" ]; do path=$(dirname "$path"); done
	findmnt -no "$2" -T "$path" | tail -n 1
}

# require_room takes PATH KILOBYTES for each need, and adds up those on one file system.
require_room() {
	while [ $# -gt 0 ]; do
		df -Pk "$(mount_of "$1" TARGET)" | awk -v need="$2" 'NR == 2 { print $6, $4, need }'
		shift 2
	done | awk '{ free[$1] = $2; need[$1] += $3 } END {
		for (at in need) if (need[at] > free[at]) { printf "::fail %s has too little room; it needs about %d MB free\n", at, need[at] / 1000 + 1; exit 1 }
	}'
}

require_usable() {
	case ,$(mount_of "$1" OPTIONS), in
	*,noexec,* | ,ro,*) fail "$(mount_of "$1" TARGET) is mounted read-only or noexec, so programs cannot go there; set paths.prefix to a place where they can" ;;
	esac
}

# workshop prints a folder of root's from which programs may run. Hardened nodes mount /var and /tmp without that.
workshop() {
	for folder in /var/cache/hpcsetup/work /usr/local/.hpcsetup-work /opt/.hpcsetup-work; do
		case ,$(mount_of $folder OPTIONS), in
		*,noexec,* | ,ro,*) ;;
		*) install -d -m 755 $folder && echo $folder && return ;;
		esac
	done
	fail "/var/cache, /usr/local and /opt are all read-only or noexec, so nothing can be built or run; remount one" >&2
}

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

# fail_with_log LOG WHAT shows the end of a build's log, and gives its first error as the reason.
fail_with_log() {
	tail -n 30 "$1" || fail "$2"
	echo "::cause $2: $({ grep -m 1 -iE 'error[: ]|not found|No such file' "$1" || tail -n 1 "$1"; } | cut -c-300); see $1"
	exit 1
}

check_service() {
	systemctl --quiet is-enabled "$1" 2>/dev/null || fail "$1 does not start at boot"
	systemctl --quiet is-active "$1" || fail "$1 is not running"
}

put_service() {
	systemctl --quiet is-enabled "$1" 2>/dev/null || remember service "$1"
	systemctl enable "$1"
	systemctl restart "$1" || fail "$1 does not start: $(journalctl -qu "$1" -n 3 -o cat | tr '\n' ' ')"
}

# check_noted KIND NAME is for what leaves nothing else to look at.
check_noted() {
	remembered "$1" "$2" || fail "it has not been run here"
}

check_effect() {
	sh -c "$1" >/dev/null 2>&1 </dev/null || fail "its check fails: $1"
}

# run_script NAME TEXT
run_script() {
	script=$(workshop)/script
	put_file "$script" 700 "$2"
	"$script" </dev/null || fail "it exited with status $?"
	rm "$script"
	rmdir "${script%/*}" 2>/dev/null || true
	remember script "$1"
}

require_shared() {
	case $(findmnt -no SOURCE -T "$1" 2>/dev/null) in
	/dev/*\]) [ "$(findmnt -no TARGET -T "$1")" = / ] || return 0 ;;
	'' | /dev/* | overlay | tmpfs | rootfs) ;;
	*) return 0 ;;
	esac
	fail "$1 is not shared; export it from the head, as with NFS, and mount it on every node"
}

# check_shared SHARE PATH
check_shared() {
	[ -e "$2" ] || fail "$2 is missing; the head installs it, so check that $1 here is the head's"
}

# check_shared_prefix PATH KEY leaves the walk over its files to the head.
check_shared_prefix() {
	[ -e "$1/.hpcsetup/$2" ] || fail "$1 is on a shared file system, where the head installs it, and is not there; apply to the head, mount the same one on it, or set paths.prefix to a local place"
}

# NFS remembers for up to a minute that a name was not there.
await_shared() {
	for _ in $(seq 65); do
		[ ! -e "$1" ] || break
		sleep 1
	done
}

# These two take LINK TARGET. A * in the target stands for the latest that fits.
check_link() {
	# shellcheck disable=SC2254
	case $(readlink "$1") in
	$2) [ -e "$1" ] || fail "$2 is missing" ;;
	*) fail "$1 is not a link to $2" ;;
	esac
}

put_link() {
	mkdir -p "${1%/*}"
	# shellcheck disable=SC2086
	ln -sfn "$(printf '%s\n' $2 | sort -V | tail -n 1)" "$1"
}
