# shellcheck shell=sh disable=SC2154
# Symbolic links.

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
