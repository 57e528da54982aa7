# shellcheck shell=sh disable=SC2154
# What is the same for every package manager. Each has a file that defines the rest.

repository=/var/cache/hpcsetup/repository

check_packages() {
	[ ! -e "$ledger/transaction" ] || fail "a package transaction was not finished"
	# Most are plainly there, which takes no process to see.
	for spec; do
		shift
		case $spec in
		*=*) line="${spec#\?}$newline" ;;
		*) line=$spec= ;;
		esac
		case $newline$installed$newline in
		*"$newline$line"*) ;;
		*) set -- "$@" "$spec" ;;
		esac
	done
	[ $# != 0 ] || return 0
	missing=$(missing_packages "$@")
	[ -z "$missing" ] || fail "not installed: $(echo "$missing" | tr -d '?')"
}

check_absent() {
	for name; do
		case $newline$installed in *"$newline$name="*) fail "$name would be replaced" ;; esac
	done
}

# await_package_manager never ends the holder, or removes its lock.
await_package_manager() {
	waited=0 said=
	while holder=$(lock_holders | xargs -r ps -o pid=,user=,comm= -p 2>/dev/null | awk '{ print $3, "(process", $1, "of", $2 ")"; exit }') && [ -n "$holder" ]; do
		[ "$holder" = "$said" ] || echo "::wait $holder, which holds the package manager"
		[ $waited -lt "$lock_wait" ] || fail "$holder has held the package manager for over $waited s; let it finish and apply again, or raise stack.lock_wait"
		waited=$((waited + 1)) said=$holder
		sleep 1
	done
}

# locking FILE prints the processes that have a lock on it.
locking() {
	stat -c :%i "$1" 2>/dev/null | awk 'NR == FNR { ours[$0]; next } { inode = $6; sub(/.*:/, ":", inode) } inode in ours && $5 > 0 { print $5 }' - /proc/locks |
		while read -r pid; do # another file system may have the same inode
			[ -z "$(find -L "/proc/$pid/fd" -maxdepth 1 -samefile "$1" 2>/dev/null)" ] || echo "$pid"
		done
}

# missing_packages [?]NAME[=VERSION]... needs list_packages to have run. A name after ? need not be installed.
missing_packages() {
	echo "$installed" | awk -F= -v all="$*" '{ has[$1] = has[$1] " " $2 " " } END {
		count = split(all, spec, " ")
		for (i = 1; i <= count; i++) {
			split(spec[i], part, "="); optional = sub(/^\?/, "", part[1])
			version = part[2] == "" ? "*" : part[2]
			gsub(/[.+]/, "[&]", version); gsub(/\?/, ".", version); gsub(/\*/, "[^ ]*", version)
			if (part[1] in has ? has[part[1]] !~ " " version " " : !optional) missing = missing " " spec[i]
		}
		print substr(missing, 2)
	}'
}

# install_packages ARTIFACT REMOVALS PACKAGE...
install_packages() {
	await_package_manager
	rm -rf $repository
	mkdir -p $repository
	tar -xf "$1" --no-same-owner -C $repository
	removals=$2
	shift 2
	open_ledger
	for spec; do remember package "${spec%%=*}"; done
	[ -e "$ledger/packages-before" ] || put_file "$ledger/packages-before" 600 "$(package_state)$newline"
	put_file "$ledger/transaction" 600 ""
	transact "$removals" "$@"
	if [ ! -e $repository/ok ]; then
		rm -rf $repository
		log=$(find /var/lib/dkms/*/*/build/make.log -newer "$ledger/transaction" 2>/dev/null | head -n 1)
		[ -z "$log" ] || fail_with_log "$log" "a kernel module did not build"
		exit 1
	fi
	rm -rf $repository "$ledger/transaction"
}

our_holds() {
	[ ! -e "$ledger/held" ] || while read -r name; do echo "$name"; done <"$ledger/held"
}

# compare_pins PATTERN prints "hold NAME" or "release NAME" for what is wrong, and "keep NAME" for our holds that are right.
compare_pins() {
	{ our_holds; echo /; held_packages; echo /; echo "$installed"; } | pattern="^($1)=" awk '
		$0 == "/" { list++; next }
		list == 0 { ours[$0]; next }
		list == 1 { held[$0]; next }
		$0 ~ ENVIRON["pattern"] { sub(/=.*/, ""); wanted[$0] }
		END {
			for (name in wanted) if (!(name in held)) print "hold", name; else if (name in ours) print "keep", name
			for (name in ours) if (!(name in wanted) && name in held) print "release", name
		}'
}

check_pins() {
	pins=$(compare_pins "$1")
	case $pins in
	*"hold "* | *"release "*) fail "$(echo "$pins" | sort | sed -n -e 's/^hold \(.*\)/\1 is not held/p' -e 's/^release \(.*\)/\1 is still held/p' | head -n 1)" ;;
	esac
}

# A hold that the site had made stays the site's.
put_pins() {
	await_package_manager
	open_ledger
	list_packages
	pins=$(compare_pins "$1")
	hold=$(echo "$pins" | sed -n -e 's/^hold //p' -e 's/^keep //p') release=$(echo "$pins" | sed -n 's/^release //p')
	put_file "$ledger/held" 600 "$hold
$release
"
	hold_packages "$hold" "$release"
	[ -z "$release" ] || put_file "$ledger/held" 600 "$hold
"
	[ -n "$hold" ] || rm "$ledger/held"
	list_packages
}

# fail_with_log LOG WHAT shows the end of a build's log, and gives its first error as the reason.
fail_with_log() {
	tail -n 30 "$1" || fail "$2"
	echo "::cause $2: $({ grep -m 1 -iE 'error[: ]|not found|No such file' "$1" || tail -n 1 "$1"; } | cut -c-300); see $1"
	exit 1
}
