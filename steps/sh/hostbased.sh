# shellcheck shell=sh disable=SC2154
# Root on one node can claim to be any user there, so no one who could become root on another may be let in.

privileged_users() {
	words=$(cat /etc/sudoers /etc/sudoers.d/* 2>/dev/null | sed -e 's/#.*//' -e '/^[[:space:]]*Defaults/d' | tr -cs 'A-Za-z0-9_.%@-' '\n' | sort -u)
	# shellcheck disable=SC2046
	groups=$(getent group '#' $(echo "$words" | sed -n 's/^%//p')) || true
	{
		echo "$groups" | cut -d: -f4 | tr , '\n'
		# shellcheck disable=SC2046
		getent passwd '#' $(echo "$words" | grep '^[A-Za-z_]') | cut -d: -f1
		awk -F: -v gids=" $(echo "$groups" | cut -d: -f3 | tr '\n' ' ')" '$3 < 1000 && $7 !~ /(nologin|false|sync)$/ || index(gids, " " $4 " ") { print $1 }' /etc/passwd
	} | grep -vx -e root -e '' | sort -u
}

# list_trusted ADDRESS... leaves the lines in $trusted. sshd never reads them for root, and takes the first that fits.
list_trusted() {
	users=$(privileged_users)
	trusted=$(for address; do
		for user in $users; do echo "$address -$user"; done
		echo "$address"
	done)$newline
}

check_trusted() {
	check_block "$1" "$(printf '%s\n%s%s\n' "$block_begin" "$trusted" "$block_end" | sha256sum | cut -c-64)"
}

put_trusted() {
	remember_file "$1"
	put_block "$1" first "$trusted"
}
