# shellcheck shell=sh disable=SC2034,SC2154
# The package manager of Red Hat's family: dnf, or yum where there is none.

dnf_dir=/var/cache/hpcsetup/dnf
package_suffix=rpm
dnf=dnf versionlock=/etc/dnf/plugins/versionlock.list erasing=--allowerasing
command -v dnf >/dev/null || dnf=yum versionlock=/etc/yum/pluginconf.d/versionlock.list erasing=

list_packages() {
	installed=$(rpm -qa --nodigest --nosignature --qf '%{NAME}=%{VERSION}-%{RELEASE}\n')
}

locked_names() {
	sed -n -e '/^[#!]/d' -e 's/^[0-9]*://' -e 's/-[^-]*-[^-]*$//p'
}

held_packages() {
	[ ! -e $versionlock ] || locked_names <$versionlock
}

# hold_packages HOLD RELEASE
hold_packages() {
	remember_file $versionlock
	# shellcheck disable=SC2086
	put_block $versionlock last "${1:+$(rpm -q --qf '%{NAME}-%{VERSION}-%{RELEASE}.*\n' $1)}
"
}

package_state() {
	rpm -qa --nodigest --nosignature | sort
}

package_database() {
	tar -cz --exclude='__db.*' -C "$(rpm -E '%{_dbpath}')" .
}

names_in_state() {
	sed 's/-[^-]*-[^-]*$//'
}

# unneeded_without PACKAGE... prints these, and the dependencies that hpcsetup brought, less what another package needs.
unneeded_without() {
	list_packages
	going=$({ printf '%s\n' "$@"; noted dependency; } | grep -xF "$(echo "$installed" | cut -d= -f1)" | sort -u) || return 0
	# shellcheck disable=SC2086
	while needed=$(rpm -e --test $going 2>&1 | sed -n 's/^[[:space:]]*\([^ ]*\).* is needed by .*/\1/p' | xargs -r -d '\n' rpm -q --qf '%{NAME}\n' --whatprovides) &&
		echo "$going" | grep -qxF "${needed:-/}"; do
		going=$(echo "$going" | grep -vxF "$needed") || return 0
	done
	echo "$going"
}

remove_packages() {
	rpm -e "$@"
}

empty_database() {
	tar -cz -T /dev/null
}

lock_holders() {
	locking "$(rpm -E '%{_dbpath}')/.rpm.lock"
	cat /var/lib/dnf/rpmdb_lock.pid /var/run/yum.pid 2>/dev/null | grep -x '[0-9]*' || true
}

# pack_indexes prints all that solving needs, and the packages that it fetched.
pack_indexes() {
	for file in /etc/yum.repos.d/*.repo; do
		[ ! -e "$file" ] || sed -E -e '/^ *(proxy_)?password *=/d' -e "s|^ *gpgkey *=.*|gpgkey=file://$dnf_dir/sources/seen.asc|" "$file" >"$dnf_dir/sources/site-${file##*/}"
	done
	! grep -qsE '://[^/@ ]*:[^/@ ]*@' "$dnf_dir"/sources/*.repo || fail "a repository's URL holds a password, which must not go into a bundle; move it to password=" >&2
	tar -cz -C $dnf_dir sources packages root/var/cache
}

unpack_indexes() {
	rm -rf $dnf_dir/sources $dnf_dir/root/var/cache
	tar -xzm --no-same-owner -C $dnf_dir
	: >$dnf_dir/sources/bundled
}

take_database() {
	database=$dnf_dir/root$(rpm -E '%{_dbpath}')
	rm -rf "$database"
	mkdir -p "$database"
	tar -xz -C "$database"
}

# dnf works in a root of its own, on a copy of a node's database, so that even the keys that it imports change nothing.
reset_sources() {
	rm -rf $dnf_dir/sources $dnf_dir/root/etc
	mkdir -p $dnf_dir/sources $dnf_dir/packages $dnf_dir/root/etc/dnf $dnf_dir/root/etc/yum
	: >$dnf_dir/sources/options
	for path in /etc/os-release /etc/dnf/vars /etc/dnf/modules.d /etc/yum/vars; do
		[ ! -e $path ] || cp -rL $path $dnf_dir/root$path
	done
}

# add_source ID URL SUITE PRIORITY reads the keys.
add_source() {
	cat >"$dnf_dir/sources/$1.asc"
	cat >"$dnf_dir/sources/$1.repo" <<-REPO
		[$1]
		name=$1
		baseurl=$2
		gpgcheck=1
		gpgkey=file://$dnf_dir/sources/$1.asc
		priority=$((99 - $4))
		module_hotfixes=$(($4 > 0))
	REPO
}

enable_source() {
	echo "--enablerepo=$1" >>$dnf_dir/sources/options
}

# dnf finds the dependencies that fit by itself.
prefer_version() {
	true
}

has_source() {
	[ -n "$(find $dnf_dir/root/var/cache -path "*/$1*/repomd.xml")" ]
}

# with_sources OPTION... leaves out our own version locks, which the lock file stands for, and keeps to the site's.
with_sources() {
	[ ! -e $versionlock ] || for name in $(sed "/^$block_begin\$/,/^$block_end\$/d" $versionlock | locked_names); do set -- "--exclude=$name" "$@"; done
	while read -r option; do set -- "$option" "$@"; done <$dnf_dir/sources/options
	if [ -e $dnf_dir/sources/bundled ]; then
		set -- --cacheonly --setopt=reposdir=$dnf_dir/sources "$@"
	else
		set -- --setopt=reposdir=/etc/yum.repos.d,$dnf_dir/sources "$@"
	fi
	flock $dnf_dir $dnf --assumeyes --disableplugin=versionlock --setopt=install_weak_deps=0 --setopt=skip_missing_names_on_install=0 "$@"
}

own_dnf() (
	if [ -n "$proxy" ]; then
		export http_proxy="$proxy" https_proxy="$proxy"
		no_proxy=$(for url in $(index_urls | cut -d/ -f1-3 | sort -u); do ! curl -sIm 3 --noproxy '*' "$url" >/dev/null 2>&1 || printf %s, "${url#*//}"; done)
		export no_proxy
	fi
	with_sources --installroot=$dnf_dir/root "$@"
)

index_urls() {
	# shellcheck disable=SC1091
	variables=$(. /etc/os-release && echo "s/\$releasever/${VERSION_ID%%.*}/g; s/\$basearch/$(uname -m)/g")
	for file in /etc/dnf/vars/* /etc/yum/vars/*; do
		[ ! -f "$file" ] || variables="$variables; s|\$${file##*/}|$(head -n 1 "$file")|g"
	done
	cat /etc/yum.repos.d/*.repo $dnf_dir/sources/*.repo 2>/dev/null |
		sed -n -e "$variables" -e 's/^\(baseurl\|gpgkey\) *= *http/http/p' -e 's/^\(mirrorlist\|metalink\) *= *\(.*\)/\2#mirrors/p'
}

refresh_index() {
	package_database | take_database
	own_dnf --quiet --setopt=timeout=8 --setopt=retries=1 --setopt='*.skip_if_unavailable=0' --setopt='*.metadata_expire=0' makecache
}

# as_dnf COMMAND PACKAGE... writes NAME=VERSION as dnf does.
as_dnf() {
	command=$1
	shift
	for spec; do
		shift
		set -- "$@" "$(echo "$spec" | sed 's/=/-/')"
	done
	$command --setopt='*.skip_if_unavailable=1' install $erasing "$@"
}

# solve_packages PACKAGE... reads a node's package_database, and prints what that node needs, as "remove NAME" and
# "install NAME VERSION REPOSITORY SIZE SHA256". It downloads them too, since an RPM's signature is in the file.
solve_packages() {
	take_database
	[ $# != 0 ] || return 0
	answer=$(as_dnf own_dnf --downloadonly --downloaddir $dnf_dir/packages "$@" 2>&1) || {
		echo "$answer" | grep -E '^(Error|No match|No package|Public key|Package .* not signed| +(Problem|- ))' >&2 || echo "$answer" | tail -n 3 >&2
		exit 1
	}
	# For a bundle, which cannot fetch the keys again.
	{ rpm --root $dnf_dir/root -q gpg-pubkey --qf '%{DESCRIPTION}\n' || true; } | sed -n '/^-----BEGIN/,/^-----END/p' >>$dnf_dir/sources/seen.asc
	files=$(for file in "$dnf_dir"/packages/*.rpm; do
		[ ! -e "$file" ] || rpm -qp --nosignature --qf "%{NAME} %{ARCH} %{VERSION}-%{RELEASE} $file\n" "$file"
	done)
	[ $dnf = dnf ] || rpm --root $dnf_dir/root --import /etc/pki/rpm-gpg/RPM-GPG-KEY-* $dnf_dir/sources/*.asc || true
	echo "$answer" | read_table | while read -r verb name arch version origin; do
		case $verb$origin in
		remove*) echo "remove $name" ;;
		install@commandline | install/*) ;;
		*) keep_package "$name" "$version" "$origin" "$(echo "$files" | grep -F "$name $arch $version /" | awk -v name="$name" '$1 == name { print $4 }')" ;;
		esac
	done
}

# read_table reads the transaction word by word, because a long name wraps its row.
read_table() {
	awk '/^Transaction Summary/ { exit }
		/^[A-Z].*:$/ { verb = /^Removing/ ? "remove" : /^(Install|Up|Down)/ && !/module|group/ ? "install" : ""; next }
		verb == "" || !/^ / { next }
		$1 == "replacing" { sub(/\.[^.]*$/, "", $2); print "remove", $2; next }
		{ for (i = 1; i <= NF; i++) {
			word[++n] = $i
			if (word[n - 2] ~ /^(x86_64|aarch64|noarch|i[3-6]86)$/) { sub(/^[0-9]+:/, "", word[n - 1]); print verb, word[n - 3], word[n - 2], word[n - 1], word[n] }
		} }'
}

# keep_package NAME VERSION REPOSITORY FILE. When it only downloads, dnf checks signatures and yum does not.
keep_package() {
	[ $dnf = dnf ] || rpm --root $dnf_dir/root --checksig "$4" | grep -qE '(pgp|gpg).* OK$' || {
		echo "$1 is not signed by a key that its repository should have" >&2
		exit 1
	}
	digest=$(sha256sum <"$4" | cut -c-64)
	ln -f "$4" "/var/cache/hpcsetup/files/$digest"
	echo "install $1 $2 $3 $(wc -c <"$4") $digest"
}

# install_directly PACKAGE... is for a container, which has a route of its own.
install_directly() {
	as_dnf with_sources "$@"
	$dnf clean all
}

# download_files takes URL FILE SHA256 for each file, and uses the node's own route.
download_files() {
	while [ $# -gt 0 ]; do
		curl -fsSL --connect-timeout 8 --speed-limit 1000 --speed-time 30 -o "$2" "$1" || return
		shift 3
	done
}

pack_packages() {
	tar -chf - --transform='s|^\./.\+|&.rpm|' -C "$1" . >&3
}

# transact REMOVALS PACKAGE... installs all of $repository. The signatures were checked where it was made, and its digest here.
transact() {
	[ -n "$1" ] || erasing=
	shift
	[ $# != 0 ] || { : >"$repository/ok" && return; } # an interrupted one had installed all that it should
	list_packages
	dependencies=$(rpm -qp --nosignature --qf '%{NAME}\n' "$repository"/*.rpm | grep -vxF "$(printf '%s\n' "$installed" "$@" | sed 's/=.*//')") || true
	for name in $dependencies; do remember dependency "$name"; done
	{ $dnf --assumeyes --disablerepo='*' --disableplugin=versionlock --setopt=localpkg_gpgcheck=0 install $erasing "$repository"/*.rpm 2>&1 </dev/null && : >"$repository/ok"; } |
		awk '/^  (Installing|Upgrading|Updating|Downgrading) +: / { split($NF, count, "/"); print "::percent", int(100 * count[1] / (count[2] + !count[2])) }
			{ sub(/^Error: */, "::fail dnf: "); print; fflush() }'
	# shellcheck disable=SC2086
	[ ! -e "$repository/ok" ] || [ -z "$dependencies" ] || [ $dnf = yum ] || dnf --quiet --disablerepo='*' mark remove $dependencies
}
