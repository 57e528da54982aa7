# shellcheck shell=sh disable=SC2154
# Prefixes. One counts as installed only once the ledger holds its listing.

list_prefix() {
	find "$1" -type f -printf '%P %s\n' -o -type l -printf '%P %l\n'
}

# check_prefix PATH KEY
check_prefix() {
	listing=$ledger/prefix-$2
	[ -d "$1" ] || fail "$1 is missing"
	[ -e "$1/.hpcsetup/$2" ] || fail "$1 is not the locked build"
	[ -f "$listing" ] || fail "the installation of $1 was not finished"
	# Sorting is slow, and needed only if something has changed. Files that were added do no harm.
	! list_prefix "$1" | cmp -s - "$listing" || return 0
	lost=$(list_prefix "$1" | sort - "$listing" "$listing" | uniq -c | awk '$1 == 2 { sub(/^ *2 /, ""); sub(/ [^ ]*$/, ""); print; exit }')
	[ -z "$lost" ] || fail "$1/$lost is missing or has changed"
}

hash_prefix() {
	lost=$(cd "$1" && sha256sum --quiet -c .hpcsetup/sha256 2>&1) || fail "$1/$(echo "$lost" | sed 's/^\.\///; s/: FAILED.*//; q') has changed"
}

# unpack_prefix PATH KEY ARCHIVE
unpack_prefix() {
	remember prefix "$1"
	rm -f "$ledger/prefix-$2"
	fresh=${1%/*}/.${1##*/}.new stale=${1%/*}/.${1##*/}.old
	rm -rf "$fresh" "$stale"
	mkdir -p "$fresh"
	zstd -dc "$3" | tar -x --no-same-owner --no-same-permissions -C "$fresh" || {
		rm -rf "$fresh"
		fail "it could not be unpacked in ${1%/*}; is that disk full?"
	}
	: >"$fresh/.hpcsetup/$2"
	sync -f "$fresh" 2>/dev/null || sync # which is all that coreutils before 8.24 can do
	[ ! -e "$1" ] || mv -T "$1" "$stale"
	mv -T "$fresh" "$1"
	relabel "$1"
	rm -rf "$stale"
}

# accept_prefix PATH KEY
accept_prefix() {
	put_file "$ledger/prefix-$2" 600 "$(list_prefix "$1")
"
	sync "${1%/*}"
}
