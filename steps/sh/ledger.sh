# shellcheck shell=sh disable=SC2154
# The ledger of what hpcsetup has changed on a node.

ledger=/var/lib/hpcsetup/ledger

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

# check_noted KIND NAME is for what leaves nothing else to look at.
check_noted() {
	remembered "$1" "$2" || fail "it has not been run here"
}
