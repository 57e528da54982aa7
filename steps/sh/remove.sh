# shellcheck shell=sh disable=SC2154
# Reads the ledger backwards. Each part can be run again, and the ledger goes last.

tab=$(printf '\t')

noted() {
	[ ! -e "$ledger/journal" ] || awk -F "$tab" -v kind="$1" '$1 == kind { print $2 }' "$ledger/journal"
}

# our_packages prints those that hpcsetup brought, and that nothing of the site's has come to need.
our_packages() {
	[ -e "$ledger/packages-before" ] || return 0
	# shellcheck disable=SC2046
	unneeded_without $(noted package | not_there_before) | not_there_before
}

not_there_before() {
	{ names_in_state <"$ledger/packages-before"; echo /; cat; } | awk '$0 == "/" { after = 1; next } !after { had[$0] } after && !($0 in had)' | sort -u
}

is_sshds() {
	case $1 in /etc/ssh/sshd_config | /etc/ssh/sshd_config.d/*) ;; *) false ;; esac
}

# list_removals prints KIND and NAME for all that remove_all would touch.
list_removals() {
	[ -d "$ledger" ] || { [ ! -d /var/cache/hpcsetup ] || echo cache /var/cache/hpcsetup; return; }
	for kind in service trust account prefix script; do noted $kind | sed "s/^/$kind /"; done
	noted file | while read -r file; do
		if grep -qsxF "$block_begin" "$file"; then
			! is_sshds "$file" && echo "block $file" || echo "sshd $file"
		elif [ -e "$file" ] && ! is_sshds "$file"; then
			echo "file $file"
		elif [ -e "$file" ] && [ "$file" != /etc/ssh/sshd_config ]; then
			echo "sshd $file"
		fi
	done
	our_packages | sed 's/^/package /'
	echo cache /var/cache/hpcsetup
}

# restore_file FILE takes our block out of a file of the site's, and deletes or puts back one that we wrote whole.
restore_file() {
	module=$(grep -sx '#%Module' "$1") || true
	if grep -qsxF "$block_begin" "$1"; then
		drop_block "$1"
	elif [ "${1#*hpcsetup}" != "$1" ] || grep -qs 'Managed by hpcsetup' "$1"; then
		if [ -e "$ledger/before$1" ]; then cp -p "$ledger/before$1" "$1"; else rm -f "$1"; fi
	fi
	[ -s "$1" ] || [ -e "$ledger/before$1" ] || rm -f "$1"
	[ "$1" != /etc/hosts ] || ! grep -qs '^# Before hpcsetup: ' "$1" || put_file "$1" 644 "$(sed -e '/ # By hpcsetup$/d' -e 's/^# Before hpcsetup: //' "$1")$newline"
	case $module$1 in
	*/opt/hpcsetup/*/*/*) rmdir "${1%/*}" "${1%/*/*}" /opt/hpcsetup ;;
	'#%Module'* | /etc/hpcsetup/* | /etc/systemd/system/*.d/*) rmdir "${1%/*}" ;;
	esac 2>/dev/null || true
}

close_firewall() {
	if [ -e /etc/hpcsetup/firewalld.rules ]; then
		for zone in $(firewall-cmd --get-zones); do
			for saved in '' --permanent; do
				sed 's/^/--remove-rich-rule=/' /etc/hpcsetup/firewalld.rules | xargs -d '\n' firewall-cmd -q $saved --zone="$zone" 2>/dev/null || true
			done
		done
	fi
	[ -e /etc/hpcsetup/firewall.sh ] || return 0
	for iptables in iptables ip6tables; do
		$iptables -w -S INPUT 2>/dev/null | sed -n '/hpcsetup-/s/^-A/-D/p' | xargs -rL1 $iptables -w
		! $iptables -w -F hpcsetup 2>/dev/null || $iptables -w -X hpcsetup
	done
	nft -a list ruleset 2>/dev/null | awk '$1 == "table" { table = $2 " " $3 } $1 == "chain" { chain = $2 } /comment "hpcsetup-/ { print "delete rule", table, chain, "handle", $NF }' |
		xargs -rL1 nft
}

remove_trust() {
	entry=$(getent passwd "$1") || return 0
	# The nodes that stay may have the same home.
	[ -z "$others_stay" ] || ! (require_shared "$(echo "$entry" | cut -d: -f6)") >/dev/null || return 0
	# shellcheck disable=SC2016
	as_user "$1" '[ -d .ssh ] || exit 0
unless_done "! grep -qs hpcsetup .ssh/authorized_keys .ssh/config && [ ! -e .ssh/id_hpcsetup ]" "rm -f .ssh/id_hpcsetup
for file in .ssh/authorized_keys .ssh/config; do drop_block \$file; [ -s \$file ] || rm -f \$file; done"
rmdir .ssh 2>/dev/null || true'
}

remove_account() {
	if getent passwd "$1" >/dev/null; then
		! pkill -KILL -u "$1" || sleep 1
		userdel "$1"
	fi
	! getent group "$1" >/dev/null || groupdel "$1"
	semanage fcontext -d '/var/lib/hpcsetup/home/.ssh(/.*)?' 2>/dev/null || true
}

remove_prefix() {
	[ -L "$1" ] || [ -d "$1/.hpcsetup" ] || [ -z "$(find "$1" -type f 2>/dev/null | head -n 1)" ] || fail "$1 is no longer hpcsetup's; move it away"
	rm -rf "$1" "${1%/*}/.${1##*/}.new" "${1%/*}/.${1##*/}.old"
	rmdir "${1%/*}" /opt/hpcsetup 2>/dev/null || true
}

remove_all() {
	if [ -d "$ledger" ]; then
		await_package_manager
		for service in $(noted service); do systemctl disable --now "$service" || true; done
		close_firewall
		for user in $(noted trust); do remove_trust "$user"; done
		[ ! -e "$ledger/held" ] || put_pins ''
		noted prefix | while read -r prefix; do remove_prefix "$prefix"; done
		noted file | sort -r | while read -r file; do is_sshds "$file" || restore_file "$file"; done
		packages=$(our_packages)
		# shellcheck disable=SC2086
		[ -z "$packages" ] || remove_packages $packages </dev/null
		for account in $(noted account); do remove_account "$account"; done
		[ ! -d /run/systemd/system ] || systemctl daemon-reload
		resume_node
	fi
	rm -rf /var/cache/hpcsetup /usr/local/.hpcsetup-work /opt/.hpcsetup-work /var/lib/hpcsetup
	sync
}
