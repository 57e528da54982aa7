# shellcheck shell=sh disable=SC2154
# Accounts, and what is done in their homes.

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

# put_key USER FILE PUBLIC_KEY installs $private_key, which is already quoted for the user's shell.
put_key() {
	as_user "$1" "mkdir -m 700 .ssh 2>/dev/null || true
private_key=$private_key
unless_done \"check_key $2 '$3'\" 'put_file $2 600 \"\$private_key\"'"
	[ ! -e /sys/fs/selinux/enforce ] || label_keys "$(getent passwd "$1" | cut -d: -f6)/.ssh"
}

# The policy knows only the usual homes. A network file system takes no label, and needs a boolean instead.
label_keys() {
	case $1 in /var/lib/hpcsetup/*) semanage fcontext -a -t ssh_home_t "$1(/.*)?" 2>/dev/null || true ;; esac
	chcon -hR -t ssh_home_t "$1" 2>/dev/null || true
}

require_ordinary_user() {
	uid=$(id -u "$1" 2>/dev/null) || fail "there is no user $1; create it on every node, or take it out of users"
	[ "$uid" != 0 ] || fail "$1 has uid 0, and root never gets node-to-node trust; take it out of users"
	! has_free_sudo "$1" || fail "$1 has sudo without a password, so with trust any node could gain root on the others; take it out of users"
	as_user "$1" '[ -w . ]' >/dev/null 2>&1 || fail "$1 has no home that they can write to; create or mount it"
}

has_free_sudo() {
	sudo -l -U "$1" 2>/dev/null | grep -q 'NOPASSWD: ALL'
}

# These three take NAME UID HOME GROUP...
check_account() {
	entry=$(getent passwd "$1") || fail "there is no user $1"
	case $entry in
	*":$3:"*) [ -d "$3" ] || fail "$3 is missing" ;;
	*) fail "the home of $1 is not $3" ;;
	esac
	account=$1
	shift 3
	for group; do
		id -nG "$account" | tr ' ' '\n' | grep -qxF "$group" || fail "$account is not in the group $group"
	done
}

require_free_account() {
	case $(getent passwd "$1") in
	*":$3:"*) ;;
	?*) fail "the site already has a user $1; name it, or another, as run_as in the profile" ;;
	*)
		! { getent passwd "$2"; getent group "$2"; } | grep -qv "^$1:" || fail "the id $2, which the other nodes give to $1, is taken here; free it, or name an account as run_as"
		;;
	esac
	shift 3
	for group; do
		grep -q "^$group:" /etc/group || fail "there is no group $group in /etc/group; create it, or name a user who is in it as run_as"
		case $group in root | docker | lxd | disk | shadow) false ;; *) ! cat /etc/sudoers /etc/sudoers.d/* 2>/dev/null | grep -qE "^[^#]*%$group([^A-Za-z0-9_-]|$)" ;; esac ||
			fail "the group $group can become root, so with trust any node could gain root on the others; take it out of account_groups"
	done
}

put_account() {
	remember account "$1"
	getent group "$1" >/dev/null || groupadd --gid "$2" "$1"
	# '*' matches no password, yet does not lock the account against keys as '!' can.
	getent passwd "$1" >/dev/null ||
		useradd --system --no-log-init --uid "$2" --gid "$1" --home-dir "$3" --shell /bin/bash --password '*' --comment 'hpcsetup MPI' -K SYS_UID_MAX="$2" "$1"
	install -d -m 700 -o "$1" -g "$1" "$3"
	account=$1
	shift 3
	for group; do usermod --append --groups "$group" "$account"; done
}
