# shellcheck shell=sh
# One run at a time may change a node. Its lease lasts while its connection does, and while it keeps renewing it.

lease=/run/hpcsetup/lease

# take_lease HOLDER DEAD_HOLDER SECONDS prints who has it, if that is someone else.
take_lease() {
	[ -d /run/hpcsetup ] || install -d -m 700 /run/hpcsetup
	exec 5>>$lease
	flock 5
	read -r now _ </proc/uptime
	if read -r renewed connection holder <$lease && [ "$holder" != "$1" ] && [ "$holder" != "$2" ] &&
		[ -e "/proc/$connection" ] && [ $((${now%.*} - renewed)) -lt "$3" ]; then
		echo "$holder"
		return
	fi
	connection=$$ name=
	while read -r _ name _ parent _ <"/proc/$connection/stat" && [ "${name#(sshd}" = "$name" ] && [ "$parent" != 0 ]; do connection=$parent; done
	echo "${now%.*} $connection $1" >$lease
}

holds_lease() {
	read -r _ _ holder <$lease && [ "$holder" = "$1" ]
} 2>/dev/null
