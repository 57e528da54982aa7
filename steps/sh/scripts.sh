# shellcheck shell=sh disable=SC2154
# The site's own scripts.

check_effect() {
	sh -c "$1" >/dev/null 2>&1 </dev/null || fail "its check fails: $1"
}

# run_script NAME TEXT
run_script() {
	script=$(workshop)/script
	put_file "$script" 700 "$2"
	"$script" </dev/null || fail "it exited with status $?"
	rm "$script"
	rmdir "${script%/*}" 2>/dev/null || true
	remember script "$1"
}
