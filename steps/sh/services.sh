# shellcheck shell=sh disable=SC2154
# systemd's services.

check_service() {
	systemctl --quiet is-enabled "$1" 2>/dev/null || fail "$1 does not start at boot"
	systemctl --quiet is-active "$1" || fail "$1 is not running"
}

put_service() {
	systemctl --quiet is-enabled "$1" 2>/dev/null || remember service "$1"
	systemctl enable "$1"
	systemctl restart "$1" || fail "$1 does not start: $(journalctl -qu "$1" -n 3 -o cat | tr '\n' ' ')"
}
