# shellcheck shell=sh disable=SC2154
# The survey, the ledger, accounts and links.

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
	if [ ! -e $ledger/version ]; then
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
	[ ! -e "$1" ] || [ -e "$1/.hpcsetup" ] || remembered file "$1" ||
		fail "$1 exists and is not hpcsetup's; move it away, or set another place under paths in the profile"
}

# require_room PATH KILOBYTES
require_room() {
	path=$1
	while [ ! -e "$path" ]; do path=$(dirname "$path"); done
	free=$(df -Pk "$path" | awk 'NR == 2 { print $4 }')
	[ "$free" -ge "$2" ] || fail "$path has too little room; free at least $(($2 / 1000)) MB there"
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
	open_ledger
	put_file $ledger/script 700 "$2"
	$ledger/script </dev/null || fail "it exited with status $?"
	rm $ledger/script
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

# NFS remembers for up to a minute that a name was not there.
await_shared() {
	for _ in $(seq 65); do
		[ ! -e "$1" ] || break
		sleep 1
	done
}

# as_user USER SHELL. The shell goes through a pipe, to stay out of the process list.
as_user() {
	entry=$(getent passwd "$1") || fail "there is no user $1"
	entry=${entry%:*}
	group=${entry#*:*:*:}
	in_home "$2" | HOME=${entry##*:} USER=$1 chroot --userspec="$1:${group%%:*}" / sh -eu
}

# in_session is as_user through PAM, which is slower, and sets the limits that a login would have.
in_session() {
	id -u "$1" >/dev/null 2>&1 || fail "there is no user $1"
	in_home "$2" | runuser -u "$1" -- sh -eu
}

in_home() {
	printf '{\n%s\ncd\n%s\n}\n' "$file_functions" "$1"
}

# put_key USER FILE installs $private_key, which is already quoted for the user's shell.
put_key() {
	as_user "$1" "[ -d .ssh ] || mkdir -m 700 .ssh
put_file $2 600 $private_key"
}

require_ordinary_user() {
	uid=$(id -u "$1" 2>/dev/null) || fail "there is no user $1; create it on every node, or take it out of users"
	[ "$uid" != 0 ] || fail "$1 has uid 0, and root never gets node-to-node trust; take it out of users"
	case $(sudo -l -U "$1" 2>/dev/null) in
	*"NOPASSWD: ALL"*) fail "$1 has sudo without a password, so with trust any node could gain root on the others; take it out of users" ;;
	esac
	as_user "$1" '[ -w . ]' >/dev/null 2>&1 || fail "$1 has no home that they can write to; create or mount it"
}

# These three take NAME UID HOME.
check_account() {
	entry=$(getent passwd "$1") || fail "there is no user $1"
	case $entry in
	*":$3:"*) [ -d "$3" ] || fail "$3 is missing" ;;
	*) fail "the home of $1 is not $3" ;;
	esac
}

require_free_account() {
	case $(getent passwd "$1") in
	*":$3:"*) ;;
	?*) fail "the site already has a user $1; name it, or another, as run_as in the profile" ;;
	*)
		! getent passwd "$2" >/dev/null || fail "uid $2, which the other nodes give to $1, is taken here; free it, or name an account as run_as"
		;;
	esac
}

put_account() {
	remember account "$1"
	getent group "$1" >/dev/null || groupadd --gid "$2" "$1"
	# '*' matches no password, yet does not lock the account against keys as '!' can.
	getent passwd "$1" >/dev/null ||
		useradd --system --no-log-init --uid "$2" --gid "$1" --home-dir "$3" --shell /bin/bash --password '*' --comment 'hpcsetup MPI' -K SYS_UID_MAX="$2" "$1"
	install -d -m 700 -o "$1" -g "$1" "$3"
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
