# shellcheck shell=sh disable=SC2154
# Which version a module's bare name loads. Both Environment Modules and Lmod read .version. Each takes a modulefile.

highest_module() {
	for file in "${1%/*}"/*; do [ ! -f "$file" ] || echo "${file##*/}"; done | sort -V | tail -n 1
}

check_default() {
	[ -e "$1" ] || return 0
	default=$(sed -n 's/^set ModulesVersion "\(.*\)"$/\1/p' "${1%/*}/.version" 2>/dev/null) || default=$(highest_module "$1")
	[ "$default" = "${1##*/}" ] || fail "$1 is not the default"
}

put_default() {
	! (check_default "$1") >/dev/null || return 0
	write_default "$1"
}

write_default() {
	remember_file "${1%/*}/.version"
	put_file "${1%/*}/.version" 644 "#%Module
# Managed by hpcsetup, which overwrites any edit.
set ModulesVersion \"${1##*/}\"
"
}

# keep_default goes before a new version is written.
keep_default() {
	default=$(highest_module "$1")
	[ -e "$1" ] || [ -z "$default" ] || [ -e "${1%/*}/.version" ] || [ -e "${1%/*}/.modulerc" ] || [ -e "${1%/*}/default" ] || write_default "${1%/*}/$default"
}
