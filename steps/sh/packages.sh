# shellcheck shell=sh disable=SC2154
# What is the same for every package manager. Each has a file that defines the rest.

repository=/var/cache/hpcsetup/repository

check_packages() {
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
	rm -rf $repository
	mkdir -p $repository
	tar -xf "$1" --no-same-owner -C $repository
	removals=$2
	shift 2
	for spec; do remember package "${spec%%=*}"; done
	[ -e "$ledger/packages-before" ] || package_state >"$ledger/packages-before"
	: >$repository/begun
	transact "$removals" "$@"
	if [ ! -e $repository/ok ]; then
		log=$(find /var/lib/dkms/*/*/build/make.log -newer $repository/begun 2>/dev/null | head -n 1)
		[ -z "$log" ] || fail_with_log "$log" "a kernel module did not build"
		exit 1
	fi
	rm -rf $repository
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
