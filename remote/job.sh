# shellcheck shell=sh disable=SC2154
# A job outlives its connection, keeps a log, and holds a lock that names who started it.

job_holder() {
	[ ! -e "/run/hpcsetup/$1.lock" ] || flock -ns "/run/hpcsetup/$1.lock" true || cat "/run/hpcsetup/$1.lock"
}

# thin passes on $log_rate bytes of lines a second. Marks and the last lines always pass. Without -W, mawk would wait for a full buffer.
thin() {
	awk -W interactive -v rate="$log_rate" '
		function pass(line) { print substr(line, 1, 4000); fflush(); room -= length(line) }
		function confess(count) { if (count > 0) pass("(" count " lines are only in the node\047s own log)") }
		/^::/ { pass($0); next }
		room <= 0 && held % 16 == 0 {
			getline clock <"/proc/uptime"; close("/proc/uptime")
			if (int(clock) > second) { second = int(clock); room = rate }
		}
		room <= 0 { last[held++ % 20] = $0; next }
		{ confess(held); held = 0; pass($0) }
		END { confess(held - 20); for (i = held > 20 ? held - 20 : 0; i < held; i++) pass(last[i % 20]) }' 2>/dev/null
}

# follow_job NAME PID OFFSET SECONDS streams the log until PID ends, which it looks for that often, and returns its status.
follow_job() {
	tail -c "$3" -s "$4" --pid="$2" -f "/var/log/hpcsetup/$1.log" 2>/dev/null | thin &
	follower=$! status=0
	wait "$2" || status=$?
	wait "$follower" || true
	return "$status"
}

await_job() {
	flock -s "/run/hpcsetup/$1.lock" true &
	follow_job "$1" $! 2000 0.5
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
	follow_job "$1" $! "+$offset" 0.03
}
