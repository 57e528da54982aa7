# shellcheck shell=sh disable=SC2154
# A node's side of the store: downloads by their digest, and artifacts by their key.

cache=/var/cache/hpcsetup

open_cache() {
	[ -d $cache/solutions ] && return
	install -d -m 755 $cache $cache/files $cache/artifacts
	# A repository's URL may hold a password.
	install -d -m 700 $cache/solutions
}

# name_package SHA256 leaves in $named a path by which a package manager will take the file for a package.
name_package() {
	named=$cache/files/$1.$package_suffix
	ln -f "$cache/files/$1" "$named"
}

# require_source ID URL NAME keeps the distribution's packages from standing in for a vendor's.
require_source() {
	has_source "$1" "$2" || {
		echo "the $3 repository could not be read" >&2
		exit 1
	}
}

# has FILE SHA256
has() {
	[ -f "$1" ] && [ "$(sha256sum <"$1")" = "$2  -" ]
}

# made KEY prints the digest and size of an artifact that was made here and is intact.
made() {
	file=$cache/artifacts/$1
	if [ -f "$file.sha256" ] && read -r digest <"$file.sha256" && has "$file" "$digest"; then echo "$digest $(wc -c <"$file")"; fi
}

# lacking SHA256... prints those that are not here whole.
lacking() {
	for digest; do
		has "$cache/files/$digest" "$digest" || {
			rm -f "$cache/files/$digest"
			echo "$digest"
		}
	done
}

# make_artifact KEY BUILD then SHA256 NAME for each input
make_artifact() {
	key=$1 build=$2
	shift 2
	[ -z "$(made "$key")" ] || return 0
	work=$(workshop)/$key
	rm -rf "$work"
	trap 'rm -rf "$work" "$cache/artifacts/$key.part"; rmdir "${work%/*}" 2>/dev/null || true' EXIT
	mkdir -p "$work/inputs"
	while [ $# -gt 0 ]; do
		has "$cache/files/$1" "$1" || fail "$2 does not have the digest that it should"
		ln "$cache/files/$1" "$work/inputs/$2" 2>/dev/null || cp "$cache/files/$1" "$work/inputs/$2"
		shift 2
	done
	# A uid that belongs to nobody holds no keys, and shares nothing with any daemon.
	uid=60700
	while getent passwd $uid >/dev/null || getent group $uid >/dev/null; do uid=$((uid + 1)); done
	chown $uid:$uid "$work"
	chmod 700 "$work"
	# shellcheck disable=SC2016
	printf '{\ncd\n%s\n}\n' "$build" | chroot --userspec=$uid:$uid --groups=$uid / \
		env -i HOME="$work" TMPDIR="$work" PATH="$PATH" LC_ALL=C sh -euc 'eval "$(cat)"' 3>"$cache/artifacts/$key.part"
	mv "$cache/artifacts/$key.part" "$cache/artifacts/$key"
	sha256sum <"$cache/artifacts/$key" | cut -c-64 >"$cache/artifacts/$key.sha256"
}

# receive KEY SIZE SHA256 SOURCE... adds what SOURCE prints to the artifact, reports its size as it grows, and verifies it.
# Others may read it meanwhile; that is how it flows down a chain of nodes.
receive() {
	file=$cache/artifacts/$1 size=$2 digest=$3
	shift 3
	exec 6>>"$file"
	# A run whose link was cut may have left its own receiver waiting.
	flock -w 2 6 || { kill -- "-$(cat "$file.group")" 2>/dev/null || true; flock 6; }
	read -r _ _ _ _ group _ </proc/$$/stat
	echo "$group" >"$file.group"
	have=$(wc -c <"$file")
	if [ "$have" -lt "$size" ]; then
		while sleep 0.5 >/dev/null 2>&1; do wc -c <"$file"; done 6>&- 2>/dev/null &
		reporter=$!
		"$@" | { skip_greetings && head -c $((size - have)); } >&6 || true
		kill $reporter
	fi
	rm "$file.group"
	[ "$(wc -c <"$file")" -ge "$size" ] || exit 1
	echo "$size"
	has "$file" "$digest" || {
		: >"$file"
		echo "what arrived does not have the digest that it should" >&2
		exit 1
	}
}

# A login's start-up files may print first.
skip_greetings() {
	until [ "${line-}" = ::artifact ]; do read -r line || return; done
}

from_input() {
	echo ::artifact
	tail -c +$((have + 1))
}

# from_node ACCOUNT PORT HOST. An unprivileged login can only offer bytes, which are counted and verified here.
# It waits until that node has as much as this one: tail would take a shorter file for a truncated one, and start again.
from_node() {
	echo "{ echo; echo ::artifact
		until [ -e $file ] && [ \$(wc -c <$file) -ge $have ]; do kill -0 \$PPID || exit; sleep 0.1; done
		{ tail -c +$((have + 1)) -s 0.03 --pid=\$PPID -f $file 2>/dev/null & } | head -c $((size - have)); }" |
		runuser -u "$1" -- ssh -p "$2" -o BatchMode=yes -o ConnectTimeout=10 -o ServerAliveInterval=3 -o ServerAliveCountMax=3 -o ControlPath=none -o LogLevel=ERROR \
			-c aes128-gcm@openssh.com,aes256-gcm@openssh.com,chacha20-poly1305@openssh.com,aes256-ctr -- "$3" exec sh 6>&-
}

# discard frees the room of artifacts that were not made here, and of builds that a crash cut short.
discard() {
	for lock in /run/hpcsetup/make-*.lock; do
		[ ! -e "$lock" ] || flock -ns "$lock" true || return 0
	done
	rm -rf $cache/work /usr/local/.hpcsetup-work /opt/.hpcsetup-work
	for file in "$cache"/artifacts/*; do
		[ -e "${file%.sha256}.sha256" ] || rm -f "$file"
	done
}

keep_indexes() {
	pack_indexes >$cache/files/indexes
	sha256sum <$cache/files/indexes | cut -c-64
}
