# shellcheck shell=sh disable=SC2034,SC2154
# The package manager of Debian and its kin.

apt_dir=/var/cache/hpcsetup/apt

list_packages() {
	installed=" $(dpkg-query -W -f '${db:Status-Abbrev}${Package}\n' | sed -n 's/^.i //p' | tr '\n' ' ')"
}

# Nodes that print the same here need the same files.
package_state() {
	dpkg-query -W -f '${binary:Package} ${Version} ${db:Status-Abbrev}\n'
}

package_database() {
	cat /var/lib/dpkg/status
}

# own_apt is apt-get with the node's sources and keys, but indexes of its own, so that planning changes nothing.
own_apt() {
	mkdir -p $apt_dir/lists/partial $apt_dir/archives/partial
	cat >$apt_dir/apt.conf <<-CONF
		Dir::State::Lists "$apt_dir/lists";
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
	flock $apt_dir apt-get -q -c $apt_dir/apt.conf "$@"
}

index_urls() {
	own_apt update --print-uris | cut -s -d"'" -f2
}

# refresh_index [PROXY]. The proxy's URL holds a token, so it travels by pipe.
refresh_index() {
	if [ $# = 0 ]; then
		echo 'Acquire::Retries "0"; Acquire::http::Timeout "8";'
	else
		echo "Acquire::http::Proxy \"$1\"; Acquire::https::Proxy \"$1\"; Acquire::http::Pipeline-Depth \"0\";"
	fi | own_apt -c /dev/stdin -o APT::Update::Error-Mode=any update
}

# solve_packages NAME[=VERSION]... reads another node's package_database, and prints what that node needs:
# name, version, URL, size and SHA-256. apt has checked the signatures of the indexes that these come from.
solve_packages() {
	mkdir -p $apt_dir
	database=$(mktemp $apt_dir/status.XXXXXX)
	trap 'rm -f "$database"' EXIT
	cat >"$database"
	answer=$(own_apt -o Dir::State::status="$database" -o Debug::NoLocking=1 \
		install --yes --no-install-recommends --no-remove --print-uris -- "$@" 2>&1) || {
		echo "$answer" | grep -E '^(E:|  *[^ ]+ : )' >&2
		exit 1
	}
	echo "$answer" | awk -F"'" '/^\047/ {
		split($3, word, " "); split(word[1], part, "_"); sub(/%3a/, ":", part[2]); sub(/^SHA256:/, "", word[3])
		print part[1], part[2], $2, word[2], word[3]
	}'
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
build_repository() {
	mkdir repository
	for file in inputs/*; do
		[ -e "$file" ] || continue
		name=${file#inputs/}.deb
		ln -s "../$file" "repository/$name"
		dpkg-deb -f "$file"
		printf 'Filename: ./%s\nSize: %s\nSHA256: %s\n\n' "$name" "$(wc -c <"$file")" "$(sha256sum <"$file" | cut -c-64)"
	done >repository/Packages
	tar -chf - -C repository . >&3
}

# install_packages ARTIFACT NAME...
install_packages() {
	repository=/var/cache/hpcsetup/repository
	rm -rf $repository
	mkdir -p $repository/lists/partial
	tar -xf "$1" --no-same-owner -C $repository
	shift
	for name; do remember package "$name"; done
	[ -e "$ledger/packages-before" ] || package_state >"$ledger/packages-before"
	# Trusted, because the signatures were checked where the artifact was made, and its digest here.
	echo "deb [trusted=yes] file:$repository ./" >$repository/sources.list
	cat >$repository/apt.conf <<-CONF
		Dir::Etc::SourceList "$repository/sources.list";
		Dir::Etc::SourceParts "-";
		Dir::State::Lists "$repository/lists";
		Dir::Cache::pkgcache "";
		Dir::Cache::srcpkgcache "";
		Acquire::Languages "none";
		Acquire::CompressionTypes::Order { "uncompressed"; };
		APT::Status-Fd "1";
		Dpkg::Use-Pty "false";
		Dpkg::Lock::Timeout "600";
		Dpkg::Options { "--force-confdef"; "--force-confold"; };
		#clear APT::Update::Post-Invoke-Success;
	CONF
	# needrestart would restart services, slurmd among them, and end users' jobs.
	export DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1
	apt-get -qq -c $repository/apt.conf update >/dev/null
	# Not a pipeline's status, which would be sed's.
	{ apt-get -q -c $repository/apt.conf install --yes --no-install-recommends --no-remove -- "$@" 2>&1 </dev/null && : >$repository/ok; } |
		sed -u -e '/^dlstatus:\|^Get:/d' -e 's/^pmstatus:.*:\([0-9]*\)\.[0-9]*:.*/::percent \1/' -e 's/^E: /::fail apt: /' -e 's/^pmerror:\([^:]*\):[^:]*:/::fail \1: /'
	[ -e $repository/ok ] || exit 1
	rm -rf $repository
}
