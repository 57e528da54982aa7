# shellcheck shell=sh
# Builds. They run unprivileged, leave a prefix in ./tree, and pack it onto descriptor 3.

pack_tree() {
	cd "$HOME/tree" || exit
	chmod -R u+w,a+rX,go-w,a-s .
	mkdir .hpcsetup
	find . -type f ! -path './.hpcsetup/*' -exec sha256sum {} + >.hpcsetup/sha256
	{ tar -c --numeric-owner --owner=0 --group=0 . || : >"$HOME/broken"; } | zstd -q -T0 --long=27 >&3
	[ ! -e "$HOME/broken" ]
}

# build_conda PREFIX PROGRAMS INSTALLER FILE...
build_conda() {
	prefix=$1 programs=$2
	tar -xf "inputs/$3" bin/micromamba
	shift 3
	{
		echo @EXPLICIT
		for file; do echo "file://$HOME/inputs/$file"; done
	} >explicit.txt
	bin/micromamba create --yes --offline --no-rc --no-pyc --root-prefix "$HOME/mamba" --prefix "$HOME/tree" \
		--relocate-prefix "$prefix" --file explicit.txt
	if [ -n "$programs" ]; then
		mv tree/bin all-programs
		mkdir tree/bin
		# shellcheck disable=SC2086 # they are patterns
		(cd all-programs && for program in $programs; do [ ! -e "$program" ] || cp -a "$program" ../tree/bin; done)
	fi
	pack_tree
}

# build_source PREFIX CONFIGURE_OPTION...
build_source() {
	prefix=$1
	shift
	mkdir source
	tar -xf inputs/* -C source --strip-components=1
	cd source || exit
	./configure --prefix="$prefix" "$@"
	make -j"$(nproc)"
	make install DESTDIR="$HOME/staged"
	mv "$HOME/staged$prefix" "$HOME/tree"
	pack_tree
}
