# shellcheck shell=sh disable=SC2154
# One rule for MPI's ports from $addresses. It goes into the site's own chains: an accept in another would not outweigh their drop.

case $addresses in
*:*) family=ipv6 match=ip6 iptables=ip6tables ;;
*) family=ipv4 match=ip iptables=iptables ;;
esac

firewalld_runs() {
	systemctl --quiet is-active firewalld 2>/dev/null
}

# filters prints each input chain that turns away more than single addresses: "iptables", or nftables' FAMILY TABLE CHAIN.
filters() {
	general='/[Dd][Rr][Oo][Pp]|[Rr][Ee][Jj][Ee][Cc][Tt]/ && !/saddr| -s |match-set|[Ii][Nn][Vv][Aa][Ll][Ii][Dd]/'
	{ $iptables -w -S INPUT 2>/dev/null || true; } | awk "$general"' { print "iptables"; exit }'
	{ nft list ruleset 2>/dev/null || true; } | awk -v family=$match '$1 == "table" { table = $2 " " $3; input = 0; fits = $2 == "inet" || $2 == family }
		$1 == "chain" { chain = $2; input = 0 }
		/hook input/ { input = fits && table chain != family " filterINPUT" }
		input && '"$general"' { print table, chain; input = 0 }'
}

# shellcheck disable=SC2086 # a chain is three words
rules_of() {
	if [ "$1" = iptables ]; then $iptables -w -S INPUT; else nft -a list chain $1; fi
}

check_firewall() {
	if firewalld_runs; then
		rules=$(firewall-cmd --list-rich-rules)
		! firewalld_rules | grep -qvxF "$rules" || fail "firewalld does not let the other nodes reach MPI's ports"
		return
	fi
	filters | while read -r filter; do
		rules_of "$filter" | grep -qF "$tag" || fail "its firewall ($filter) does not let the other nodes reach MPI's ports"
	done
}

# open_filters also runs at boot, and when the site's rules are loaded again.
# shellcheck disable=SC2086
open_filters() {
	filters | while read -r filter; do
		if [ "$filter" = iptables ]; then
			$iptables -w -N hpcsetup 2>/dev/null || $iptables -w -F hpcsetup
			for address in $addresses; do $iptables -w -A hpcsetup -s "$address" -j ACCEPT; done
			rules_of iptables | sed -n '/hpcsetup-/s/^-A/-D/p' | xargs -rL1 $iptables -w
			$iptables -w -I INPUT -p tcp --dport 1024:65535 -m comment --comment "$tag" -j hpcsetup
		else
			{
				rules_of "$filter" | sed -n "/hpcsetup-/s/.*# handle/delete rule $filter handle/p"
				echo "insert rule $filter $match saddr { $(echo $addresses | tr ' ' ,) } tcp dport 1024-65535 accept comment \"$tag\""
			} | nft -f /dev/stdin
		fi
	done
}

firewalld_rules() {
	# shellcheck disable=SC2086
	printf "rule family=\"$family\" source address=\"%s\" port port=\"1024-65535\" protocol=\"tcp\" accept\n" $addresses
}

firewalld_zones() {
	{ firewall-cmd --get-default-zone && firewall-cmd --get-active-zones; } | awk '/^[^ ]/ && !seen[$1]++ { print $1 }'
}

# A reload would lose the rules that the site made for this boot alone, so ours go in both as they run and as they are saved.
open_firewalld() {
	ours=/etc/hpcsetup/firewalld.rules
	remember_file $ours
	for zone in $(firewalld_zones); do
		for saved in '' --permanent; do
			[ ! -e $ours ] || sed 's/^/--remove-rich-rule=/' $ours | xargs -d '\n' firewall-cmd -q $saved --zone="$zone"
			firewalld_rules | sed 's/^/--add-rich-rule=/' | xargs -d '\n' firewall-cmd -q $saved --zone="$zone"
		done
	done
	put_file $ours 644 "$(firewalld_rules)"
}

# put_firewall SCRIPT
put_firewall() {
	if firewalld_runs; then
		open_firewalld
		return
	fi
	services='nftables.service iptables.service ip6tables.service netfilter-persistent.service ufw.service'
	unit=/etc/systemd/system/hpcsetup-firewall.service
	remember_file /etc/hpcsetup/firewall.sh
	put_file /etc/hpcsetup/firewall.sh 644 "$1"
	remember_file $unit
	put_file $unit 644 "[Unit]
Description=The firewall rule that lets the cluster's nodes reach MPI's ports
After=$services
PartOf=$services
ReloadPropagatedFrom=$services

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/sh -eu /etc/hpcsetup/firewall.sh
ExecReload=/bin/sh -eu /etc/hpcsetup/firewall.sh

[Install]
WantedBy=multi-user.target $services
"
	systemctl daemon-reload
	put_service hpcsetup-firewall
}
