# shellcheck shell=sh
# The sshd transaction, up to the point where a fresh login must prove it. sshd-settle.sh ends it.

sshd_state=/var/lib/hpcsetup/sshd

# require_sshd SETTINGS tries them on a copy of the configuration.
require_sshd() {
	[ -d /run/sshd ] || [ ! -e /etc/debian_version ] || mkdir /run/sshd # a socket's sshd has it only while it runs
	[ -d /run/systemd/system ] || fail "without systemd a bad sshd setting could not be undone at boot; set manage: {sshd: false}"
	complaint=$(printf %s "$1" | cat - /etc/ssh/sshd_config | with_file sshd -t -f 2>&1) ||
		fail "sshd refuses the settings: $(echo "$complaint" | sed 's|^/run/[^ ]* line [0-9]*: ||; q'); correct sshd.settings"
	# These would take effect only at the next boot, too late for a login to prove them.
	! printf %s "$1" | grep -qiE '^(Port|ListenAddress|AddressFamily) ' || ! systemctl --quiet is-active ssh.socket sshd.socket ||
		fail "sshd is started by a socket unit, which decides where it listens; take Port and ListenAddress out of sshd.settings"
}

# with_file COMMAND... appends the name of a file that holds its input.
with_file() (
	file=$(mktemp -p /run)
	trap 'rm -f "$file"' EXIT
	cat >"$file"
	"$@" "$file"
)

# sshd 7.7 to 8.0 refuse to show a configuration that has a Match, unless it is for some connection.
# shellcheck disable=SC2120
show_sshd() {
	sshd -T -C user=-,host=-,addr=192.0.2.1,laddr=192.0.2.1,lport=22 "$@"
}

sshd_obeys() {
	effective=$(show_sshd) || fail "sshd cannot read its configuration"
	overruled=$(printf '%s\n' "$effective" | awk 'NR == FNR { has[$0]; next } !($0 in has) { print $1; exit }' - $sshd_state/expected)
	[ -z "$overruled" ] || fail "another file overrides sshd's $overruled; remove it there, or from sshd.settings"
}

check_sshd() {
	[ ! -e $sshd_state/armed ] || fail "a change to sshd was not confirmed, and is about to be undone"
	[ -e $sshd_state/expected ] || fail "the change to sshd was not confirmed"
	sshd_obeys
}

settle_sshd() {
	sh $sshd_state/settle "$1"
}

# arm_sshd FILE SETTINGS SECONDS SETTLE_SCRIPT
arm_sshd() {
	require_sshd "$2"
	open_ledger
	install -d -m 700 $sshd_state
	put_file $sshd_state/settle 700 "$4"
	settle_sshd restore
	# Held until the reload, so that the timer cannot fire before there is something to undo.
	exec 7<$sshd_state
	flock 7
	rm -rf $sshd_state/before
	mkdir $sshd_state/before
	[ ! -e "$1" ] || cp -pL "$1" $sshd_state/before/config
	[ ! -e $sshd_state/expected ] || cp $sshd_state/expected $sshd_state/before/
	put_file /etc/systemd/system/hpcsetup-sshd-restore.service 644 "[Unit]
Description=Undo an sshd change that no login confirmed
Before=ssh.service sshd.service
RequiresMountsFor=$sshd_state

[Service]
Type=oneshot
ExecStart=/bin/sh $sshd_state/settle boot
"
	put_link /etc/systemd/system/multi-user.target.wants/hpcsetup-sshd-restore.service ../hpcsetup-sshd-restore.service
	find $sshd_state/before /etc/systemd/system/multi-user.target.wants ! -type l -exec sync {} +
	put_file $sshd_state/armed 600 "$(readlink -m "$1")"
	systemctl reset-failed hpcsetup-sshd-trial.service hpcsetup-sshd-trial.timer 2>/dev/null || true
	systemd-run --quiet --unit hpcsetup-sshd-trial --on-active="$3" --timer-property=AccuracySec=1s /bin/sh $sshd_state/settle restore 7<&-
	# sshd's own spelling of our settings, to compare with what it reads back.
	keywords=$(printf %s "$2" | awk '!/^#/ { printf "|%s", tolower($1) }')
	put_file $sshd_state/expected 600 "$(printf %s "$2" | with_file show_sshd -f | grep -E "^(#$keywords) " || true)"
}

reload_sshd() {
	objection sshd_obeys
	# shellcheck disable=SC2154
	[ -n "$objection" ] || objection await_reload
	exec 7<&-
	if [ -n "$objection" ]; then
		settle_sshd restore
		fail "$objection"
	fi
}

# A reload is only a signal. A login that came before sshd acted on it would prove the old configuration,
# so this waits until sshd has executed itself again, which changes its auxiliary vector.
await_reload() {
	unit=sshd
	! systemctl --quiet is-active ssh.service || unit=ssh
	systemctl --quiet is-active $unit.service || return 0 # one sshd per connection
	# One that a socket started cannot bind again, and dies of a reload. Sessions outlast a restart.
	if systemctl --quiet is-active $unit.socket; then
		systemctl reset-failed $unit.service
		systemctl restart $unit.service || fail "sshd did not survive the restart; correct sshd.settings"
		return
	fi
	pid=$(systemctl show --property MainPID $unit.service | cut -d= -f2)
	image=$(cksum "/proc/$pid/auxv" 2>&1) || true
	systemctl reload $unit.service || fail "sshd did not survive the reload; correct sshd.settings"
	for _ in $(seq 100); do
		[ "$(cksum "/proc/$pid/auxv" 2>&1)" = "$image" ] || break
		sleep 0.05
	done
}
