# shellcheck shell=sh
# A job outlives its connection, keeps a log, and holds a lock that names who started it.

job_holder() {
	[ ! -e "/run/hpcsetup/$1.lock" ] || flock -ns "/run/hpcsetup/$1.lock" true || cat "/run/hpcsetup/$1.lock"
}

# follow_job NAME PID OFFSET streams the log until PID ends, and returns its status.
follow_job() {
	tail -c "$3" -s 0.03 --pid="$2" -f "/var/log/hpcsetup/$1.log" 2>/dev/null &
	follower=$! status=0
	wait "$2" || status=$?
	wait "$follower" || true
	return "$status"
}

await_job() {
	flock -s "/run/hpcsetup/$1.lock" true &
	follow_job "$1" $! 2000
}

# run_job NAME HOLDER SCRIPT
run_job() {
	install -d -m 700 /run/hpcsetup /var/log/hpcsetup
	exec 8>>"/run/hpcsetup/$1.lock"
	flock -w 1 8 || {
		echo "waiting for the job of $(cat "/run/hpcsetup/$1.lock")"
		flock 8
	}
	echo "$2" >"/run/hpcsetup/$1.lock"
	log=/var/log/hpcsetup/$1.log
	echo "== $2" >>"$log"
	offset=$(($(wc -c <"$log") + 1))
	# Outside the login's own scope, which logind may be set to kill at logout.
	scope=
	! grep -qs '/session-.*scope' /proc/self/cgroup || scope='systemd-run --quiet --scope'
	# The outer shell holds the lock; daemons that the script starts must not inherit it.
	# shellcheck disable=SC2016,SC2086
	printf '{\n%s\n}\n' "$3" | setsid $scope sh -c 'sh -euc "eval \"\`cat\`\"" 8>&-; exit' >>"$log" 2>&1 9<&- &
	exec 8>&-
	follow_job "$1" $! "+$offset"
}
