# shellcheck shell=sh disable=SC2016
# What a vendor's vars script does to the environment.

# vars_changes BASH prints it as lines of a modulefile.
vars_changes() {
	env -i PATH=/usr/bin:/bin vars="$1" bash -c 'eval "$vars" >/dev/null 2>&1; env' | sort | awk '
		!/^[A-Z][A-Za-z0-9_]*=[^{}\\\047]*$/ || /^(PWD|OLDPWD|SHLVL|BASH_FUNC_[^=]*)=/ { next }
		{ name = value = $0; sub(/=.*/, "", name); sub(/^[^=]*=/, "", value) }
		name !~ /PATH$/ { print "setenv", name, "{" value "}"; next }
		{ sub(/(^|:)\/usr\/bin:\/bin/, "", value); gsub(/^:+|:+$/, "", value); if (value != "") print "prepend-path", name, "{" value "}" }'
}

take_vars() {
	eval "$(vars_changes "$1" | sed -e "s/^setenv \([^ ]*\) {\(.*\)}/export \1='\2'/" -e "s/^prepend-path \([^ ]*\) {\(.*\)}/export \1='\2'\"\${\1:+:\$\1}\"/")"
}

# generate_module START BASH leaves the whole modulefile in $generated.
generate_module() {
	changes=$(vars_changes "$2")
	[ -n "$changes" ] || fail "the vendor's script is missing, or sets nothing: $2"
	generated="$1$changes
"
}

check_generated() {
	check_file "$1" "$(printf %s "$generated" | sha256sum | cut -c-64)"
}

put_generated() {
	remember_file "$1"
	put_file "$1" 644 "$generated"
}
