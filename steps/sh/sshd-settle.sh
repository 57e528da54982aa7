#!/bin/sh
# Ends the trial of an sshd change: "keep" it, "restore" what was there, or restore at "boot", before sshd starts.
# It stays on the node, so that it needs nothing from the workstation.
set -eu
cd /var/lib/hpcsetup/sshd
exec 7<.
flock 7

if [ ! -e armed ]; then
	[ "$1" != keep ] || echo "the node had already undone the change; raise sshd.rollback_after" >&2
	[ "$1" != keep ]
	exit
fi

if [ "$1" != keep ]; then
	file=$(cat armed)
	if [ -e before/config ]; then
		cp -p before/config "$file.restored"
		sync "$file.restored"
		mv -f "$file.restored" "$file"
	else
		rm -f "$file"
	fi
	rm -f expected
	[ ! -e before/expected ] || cp before/expected .
	sync "${file%/*}"
fi

if [ "$1" = restore ]; then
	unit=sshd
	! systemctl cat ssh.service >/dev/null 2>&1 || unit=ssh
	systemctl reset-failed $unit.service || true
	if systemctl --quiet is-active $unit.socket; then
		systemctl try-restart $unit.service
	else
		systemctl reload-or-restart $unit.service || systemctl restart $unit.service
	fi
fi

rm armed
sync .
rm -f /etc/systemd/system/hpcsetup-sshd-restore.service /etc/systemd/system/multi-user.target.wants/hpcsetup-sshd-restore.service
[ "$1" = boot ] || systemctl stop hpcsetup-sshd-trial.timer 2>/dev/null || true
