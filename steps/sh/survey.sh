# shellcheck shell=sh disable=SC2154
# Runs checks, and says why they fail.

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
