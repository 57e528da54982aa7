# shellcheck shell=sh disable=SC2016,SC2034,SC2154
# The package manager of Debian and its kin.

apt_dir=/var/cache/hpcsetup/apt
package_suffix=deb

list_packages() {
	listing=$(dpkg-query -W -f '${db:Status-Abbrev}${Package}=${Version}\n' |
		awk '/^h/ { name = substr($0, 4); sub(/=.*/, "", name); held = held name "\n" } /^.i / { all = all substr($0, 4) "\n" } END { printf "%s/%s", held, all }')
	installed=${listing#*/}
}

held_packages() {
	printf %s "${listing%%/*}"
}

# hold_packages HOLD RELEASE
hold_packages() {
	# shellcheck disable=SC2086
	{ printf '%s hold\n' $1; printf '%s install\n' $2; } | sed '/^ /d' | dpkg --set-selections
}

# Nodes that print the same here need the same files.
package_state() {
	dpkg-query -W -f '${binary:Package} ${Version} ${db:Status-Abbrev}\n'
}

lock_holders() {
	locking /var/lib/dpkg/lock-frontend
	locking /var/lib/dpkg/lock
}

# Our own holds are left out: the lock keeps those versions, until the profile asks for others.
# After an interruption, some of what dpkg knows is only in its journal, and a package that is half unpacked must be fetched again.
package_database() {
	if [ -e /var/lib/dpkg/updates/0000 ]; then dpkg-query -W -f '${binary:Package}\n' | xargs dpkg-query -s 2>/dev/null; else cat /var/lib/dpkg/status; fi |
		awk -v ours=" $(our_holds | tr '\n' ' ')" '/^Package: / { held = index(ours, " " $2 " ") } held { sub(/^Status: hold/, "Status: install") }
			/^Status: .* half-installed$/ { $0 = "Status: purge ok not-installed" } 1'
}

names_in_state() {
	sed -n 's/^\([^ :]*\).* .[^nc] *$/\1/p'
}

# unneeded_without PACKAGE... prints what would have no use if nobody had asked for these, and has one now.
unneeded_without() {
	[ $# != 0 ] || return 0
	trial=$(mktemp -d -p /run)
	# apt would keep tzdata and its like, even on a node that had done without.
	package_database | sed 's/^Priority: required/Priority: optional/' >"$trial/status"
	cp /var/lib/apt/extended_states "$trial" 2>/dev/null || true
	cat >"$trial/apt.conf" <<-CONF
		Dir::State::status "$trial/status";
		Dir::State::extended_states "$trial/extended_states";
		Dir::Etc::SourceList "/dev/null";
		Dir::Etc::SourceParts "-";
		Dir::Cache::pkgcache "";
		Dir::Cache::srcpkgcache "";
		Dir::Log::Planner "";
		APT::AutoRemove::RecommendsImportant "false";
		APT::AutoRemove::SuggestsImportant "false";
	CONF
	orphans >"$trial/before"
	dpkg-query -W -f '${db:Status-Abbrev}${Package}\n' "$@" 2>/dev/null | sed -n 's/^.[^nc].//p' | xargs -r apt-mark -c "$trial/apt.conf" auto >/dev/null
	orphans | comm -13 "$trial/before" -
	rm -r "$trial"
}

orphans() {
	apt-get -c "$trial/apt.conf" --simulate autoremove | awk '/^Remv / { print $2 }' | sort
}

remove_packages() {
	DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 dpkg --purge "$@"
}

empty_database() {
	true
}

# pack_indexes prints all that solving needs, without the passwords in repositories' URLs.
pack_indexes() {
	[ ! -e /etc/apt/sources.list ] || cp /etc/apt/sources.list $apt_dir/sources/00-site.list
	for file in "$apt_dir"/sources/*; do [ ! -e "$file" ] || sed -i 's|://[^/@ ]*@|://|g' "$file"; done
	tar -czh --exclude=lock --exclude=partial -C $apt_dir sources preferences lists
}

unpack_indexes() {
	rm -rf $apt_dir/sources $apt_dir/preferences $apt_dir/lists $apt_dir/srcpkgcache.bin
	tar -xzm --no-same-owner -C $apt_dir
	: >$apt_dir/bundled
}

reset_sources() {
	rm -rf $apt_dir/sources $apt_dir/preferences $apt_dir/bundled $apt_dir/status.*
	mkdir -p $apt_dir/sources $apt_dir/preferences
	for file in /etc/apt/sources.list.d/*; do [ ! -e "$file" ] || ln -s "$file" $apt_dir/sources/; done
	for file in /etc/apt/preferences.d/*; do [ ! -e "$file" ] || ln -s "$file" $apt_dir/preferences/; done
}

# add_source ID URL SUITE PRIORITY reads the keys. apt refuses one repository under two keys, so a site that has it keeps its own.
add_source() {
	cat >"$apt_dir/sources/$1.asc"
	grep -hsv '^[[:space:]]*#' /etc/apt/sources.list /etc/apt/sources.list.d/*.list /etc/apt/sources.list.d/*.sources | grep -qF "${2%/}" ||
		echo "deb [signed-by=$apt_dir/sources/$1.asc] $2 $3" >"$apt_dir/sources/$1.list"
	host=${2#*://} host=${host%%/*} host=${host#*@}
	printf 'Package: *\nPin: origin "%s"\nPin-Priority: %s\n' "${host%:*}" $((500 + 100 * $4)) >"$apt_dir/preferences/$1.pref"
}

prefer_version() {
	printf 'Package: %s\nPin: version %s\nPin-Priority: 900\n\n' "$1" "$2" >>$apt_dir/preferences/00-hpcsetup.pref
}

has_source() {
	own_apt indextargets --format '$(REPO_URI)' | grep -qF "${2##*@}"
}

# own_apt is apt-get with the node's sources and keys, but indexes of its own, so that planning changes nothing.
own_apt() {
	mkdir -p $apt_dir/lists/partial $apt_dir/archives/partial
	cat >$apt_dir/apt.conf <<-CONF
		Dir::State::Lists "$apt_dir/lists";
		Dir::Etc::SourceParts "$apt_dir/sources";
		Dir::Etc::PreferencesParts "$apt_dir/preferences";
		Dir::Ignore-Files-Silently:: "\.asc$";
		Dir::Cache "$apt_dir";
		Dir::Cache::archives "$apt_dir/archives";
		Dir::Cache::pkgcache "";
		Dir::Cache::srcpkgcache "srcpkgcache.bin";
		Dir::Log::Planner "";
		Acquire::Languages "none";
		Acquire::ForceHash "SHA256";
		#clear APT::Update::Pre-Invoke;
		#clear APT::Update::Post-Invoke;
		#clear APT::Update::Post-Invoke-Success;
	CONF
	[ ! -e $apt_dir/bundled ] || echo 'Dir::Etc::SourceList "/dev/null";' >>$apt_dir/apt.conf
	[ -d $apt_dir/tmp ] || install -d -m 1777 $apt_dir/tmp
	TMPDIR=$apt_dir/tmp flock $apt_dir apt-get -q -c $apt_dir/apt.conf "$@"
}

index_urls() {
	own_apt update --print-uris | cut -s -d"'" -f2
}

# $proxy holds a token, so it travels by pipe.
refresh_index() {
	if [ -z "$proxy" ]; then
		echo 'Acquire::Retries "0"; Acquire::http::Timeout "8";'
	else
		echo "Acquire::http::Proxy \"$proxy\"; Acquire::https::Proxy \"$proxy\"; Acquire::http::Pipeline-Depth \"0\";"
	fi | own_apt -c /dev/stdin -o APT::Update::Error-Mode=any update
}

# solve_packages PACKAGE... reads a node's package_database, and prints what that node needs, as "remove NAME"
# and "install NAME VERSION URL SIZE SHA256". apt has checked the signatures of the indexes that these come from.
solve_packages() {
	database=$(mktemp $apt_dir/status.XXXXXX)
	trap 'rm -f "$database"' EXIT
	cat >"$database"
	set -- -o Dir::State::status="$database" -o Debug::NoLocking=1 install --yes --fix-broken --no-install-recommends --allow-downgrades "$@"
	answer=$(own_apt --print-uris "$@" 2>&1) || {
		echo "$answer" | grep -E '^(E:|  *[^ ]+ : )' | grep -v "^E: Couldn't find any package by" >&2
		exit 1
	}
	echo "$answer" | grep -q ' 0 to remove' || own_apt --simulate "$@" | awk '/^Remv / { print "remove", $2 }'
	echo "$answer" | awk -F"'" '/^\047/ && $2 !~ /^(file:)?\/var\/cache\/hpcsetup/ {
		split($3, word, " "); split(word[1], part, "_"); sub(/%3a/, ":", part[2]); sub(/^SHA256:/, "", word[3])
		print "install", part[1], part[2], $2, word[2], word[3]
	}'
}

# install_directly PACKAGE... is for a container, which has a route of its own.
install_directly() {
	proxy='' refresh_index
	DEBIAN_FRONTEND=noninteractive own_apt install --yes --no-install-recommends --allow-downgrades "$@"
}

# download_files takes URL FILE SHA256 for each file, and uses the node's own route and proxy.
download_files() {
	for _ in $(seq $(($# / 3))); do
		set -- "$@" "$1" "$2" "SHA256:$3"
		shift 3
	done
	/usr/lib/apt/apt-helper -q -o Acquire::Retries=0 -o Acquire::http::Timeout=8 download-file "$@"
}

# As a repository, the files keep the "automatic" marks that installing them directly would lose.
pack_packages() {
	mkdir repository
	for file in "$1"/*; do
		[ -e "$file" ] || continue
		name=${file##*/}.deb
		ln -s "$(readlink -f "$file")" "repository/$name"
		dpkg-deb -f "$file" | grep .
		printf 'Filename: ./%s\nSize: %s\nSHA256: %s\n\n' "$name" "$(wc -c <"$file")" "$(sha256sum <"$file" | cut -c-64)"
	done >repository/Packages
	tar -chf - -C repository . >&3
}

# transact REMOVALS PACKAGE... installs from $repository.
transact() {
	mkdir -p "$repository/lists/partial"
	removals=$1
	shift
	[ -n "$removals" ] || set -- --no-remove "$@"
	for name in $removals; do set -- "$@" "$name-"; done
	# Trusted, because the signatures were checked where the artifact was made, and its digest here.
	echo "deb [trusted=yes] file:$repository ./" >"$repository/sources.list"
	cat >"$repository/apt.conf" <<-CONF
		Dir::Etc::SourceList "$repository/sources.list";
		Dir::Etc::SourceParts "-";
		Dir::State::Lists "$repository/lists";
		Dir::Cache::pkgcache "";
		Dir::Cache::srcpkgcache "";
		Acquire::Languages "none";
		Acquire::CompressionTypes::Order { "uncompressed"; };
		APT::Status-Fd "3";
		Dpkg::Use-Pty "false";
		Dpkg::Lock::Timeout "$lock_wait";
		Dpkg::Options { "--force-confdef"; "--force-confold"; };
		#clear APT::Update::Post-Invoke-Success;
	CONF
	# needrestart would restart services, slurmd among them, and end users' jobs.
	export DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1
	# What an interruption left half done. If that needs packages, they are in this transaction.
	if [ -n "$(ls /var/lib/dpkg/updates; dpkg --audit)" ]; then
		for name in $(dpkg-query -W -f '${db:Status-Abbrev}${Package}\n' | sed -n 's/^.H.//p'); do
			for file in "$repository/$name"_*.deb; do [ ! -e "$file" ] || dpkg --unpack "$file" </dev/null; done
		done
		dpkg --force-confdef --force-confold --configure --pending </dev/null || true
	fi
	apt-get -qq -c "$repository/apt.conf" update >/dev/null
	# Not a pipeline's status, which would be sed's. Progress has a descriptor to itself, as apt closes that one for packages' scripts.
	{ apt-get -q -c "$repository/apt.conf" install --yes --fix-broken --no-install-recommends --allow-downgrades --ignore-hold --allow-change-held-packages "$@" 2>&1 3>&1 </dev/null && : >"$repository/ok"; } |
		sed -u -e '/^dlstatus:\|^Get:/d' -e 's/^pmstatus:.*:\([0-9]*\)\.[0-9]*:.*/::percent \1/' -e 's/^E: /::fail apt: /' -e 's/^pmerror:\([^:]*\):[^:]*:/::fail \1: /'
}
