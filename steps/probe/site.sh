# shellcheck shell=sh disable=SC2154
# How a site has set a node up, where that changes what can be done there.

# probe_site PREFIX
probe_site() {
	echo "clock $(date +%s)"
	value /sys/fs/selinux/enforce
	if [ "$value" = 1 ]; then
		value /sys/fs/selinux/booleans/use_nfs_home_dirs
		echo "selinux ${value%% *}"
	fi
	for file in /var/cache/hpcsetup/artifacts/* /var/cache/hpcsetup/work/*; do
		[ ! -e "$file" ] || [ -e "${file%.sha256}.sha256" ] || echo leftovers
	done
	prefix=$1
	until [ -d "$prefix/" ]; do prefix=${prefix%/*}; done
	cd -P "$prefix/" && prefix=${PWD%/}/ && cd / || return
	value /proc/sys/kernel/random/boot_id
	! in_container || container=1
	pam=/etc/pam.d/sshd
	[ -r $pam ] || pam=
	# A share is known by its server. A bound folder is shared only among containers of one kernel.
	awk -v prefix="$prefix" -v boot="$value" -v container="${container-}" '
		FILENAME ~ /pam/ { if (/^[^#]*pam_slurm/) print "adopts"; next }
		{ for (i = 7; i < NF && $i != "-"; i++); type = $(i + 1); at = $5 == "/" ? "/" : $5 "/" }
		at == "/" { root = type }
		at ~ /^\/home\// && type ~ /^(nfs|autofs)/ { homes = 1 }
		index(prefix, at) == 1 && length(at) >= longest {
			longest = length(at)
			share = at == "/" ? "" : type ~ /^(nfs|lustre|gpfs|beegfs|ceph|cifs|smb|panfs|wekafs|fuse\.(gluster|ceph))/ ? "network " $(i + 2) $4 : $4 != "/" ? "bound " boot $3 $4 : ""
		}
		END {
			if (share != "") print "share", share
			if (homes) print "network-homes"
			if (root ~ /^(tmpfs|ramfs|rootfs|squashfs)$/ || root == "overlay" && !container) print "diskless"
		}' /proc/self/mountinfo $pam
}

probe_sshd() {
	[ ! -e /var/lib/hpcsetup/sshd/expected ] || echo sshd-managed
	ours=$1
	[ ! -e "$ours" ] || echo sshd-in drop-in
	set --
	for file in /etc/ssh/sshd_config /etc/ssh/sshd_config.d/*.conf; do
		[ "$file" = "$ours" ] || [ ! -r "$file" ] || set -- "$@" "$file"
	done
	awk -v ours="$ours" '/^# BEGIN hpcsetup/ { print "sshd-in block" }
		/^# BEGIN hpcsetup/, /^# END hpcsetup/ { next }
		FNR == 1 { matching = 0 }
		$1 !~ /^[A-Za-z]/ { next }
		{ sub(/=/, " "); keyword = tolower($1); matching = matching || keyword == "match" }
		keyword == "include" && /sshd_config\.d\/\*\.conf/ && !matching { print "sshd-drop-ins"; included = 1 }
		keyword ~ /^allow(users|groups)$/ && !matching { $1 = ""; print keyword $0 }
		{ print "sshd", keyword, (FILENAME ~ /\.conf$/ ? FILENAME < ours : !included) }' "$@" </dev/null
}
