# shellcheck shell=sh
# What a container does for itself, that on a cluster the workstation and the store do.

consent() {
	[ "${TRUST_DOWNLOADS-}" = yes ] ||
		fail "$1 has no published digest; check it and build with TRUST_DOWNLOADS=yes, or export a profile whose lock has one"
}

open_inputs() {
	work=/var/cache/hpcsetup/work
	rm -rf $work
	mkdir -p $work/inputs /var/cache/hpcsetup/artifacts
}

# fetch_input NAME URL SHA256
fetch_input() {
	file=$work/inputs/$1
	case $2 in
	git+*)
		url=${2#git+} revision=${2##*#}
		git init --quiet --bare "$work/git"
		git --git-dir "$work/git" fetch --quiet --depth=1 -- "${url%#*}" "$revision"
		git --git-dir "$work/git" -c tar.umask=022 archive --prefix=source/ --output "$file" 'FETCH_HEAD^{commit}'
		[ "$(git --git-dir "$work/git" rev-parse FETCH_HEAD)" != "$revision" ] || return 0
		;;
	*) curl --fail --silent --show-error --location --retry 3 --output "$file" "$2" ;;
	esac
	[ -n "$3" ] || consent "$2"
	[ -z "$3" ] || [ "$(sha256sum <"$file")" = "$3  -" ] || fail "$2 does not have the digest that it should"
}

# print_keys FINGERPRINTS then URL SHA256 for each file. Without fingerprints, the digests decide.
print_keys() {
	fingerprints=$1
	shift
	open_inputs
	export GNUPGHOME="$work/gpg"
	mkdir -m 700 "$GNUPGHOME"
	[ -z "$fingerprints" ] || TRUST_DOWNLOADS=yes
	while [ $# -gt 0 ]; do
		fetch_input key "$1" "$2" >&2
		gpg --quiet --batch --import "$work/inputs/key" || true
		shift 2
	done
	[ -n "$fingerprints" ] || fingerprints=$(gpg --list-keys --with-colons | awk -F: '$1 == "pub" { print $5 }')
	for fingerprint in $fingerprints; do gpg --armor --export "$fingerprint" 2>/dev/null; done | grep '' || fail "the repository has the wrong key" >&2
}

# make_here ARTIFACT BUILD
make_here() {
	env HOME="$work" TMPDIR="$work" sh -euc "cd; $2" 3>"$1"
}

tidy() {
	rm -rf /var/cache/hpcsetup
}
