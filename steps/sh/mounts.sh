# shellcheck shell=sh disable=SC2154
# What a file system has room for, allows, and shares.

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
