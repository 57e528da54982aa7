# shellcheck shell=sh disable=SC2154
# Builds. They run unprivileged, leave what goes in $prefix in ./tree, and pack it onto descriptor 3.

pack_tree() {
	cd "$HOME/tree" || exit
	chmod -R u+w,a+rX,go-w,a-s .
	mkdir .hpcsetup
	find . -type f ! -path './.hpcsetup/*' -exec sha256sum {} + >.hpcsetup/sha256
	{ tar -c --numeric-owner --owner=0 --group=0 . || : >"$HOME/broken"; } | zstd -q -T0 --long=27 >&3
	[ ! -e "$HOME/broken" ]
}

# build_conda PROGRAMS INSTALLER FILE...
build_conda() {
	programs=$1
	tar -xf "inputs/$2" bin/micromamba
	shift 2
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
		# Two thirds of the files can be for terminal programs that are left out.
		grep -qs -e libtinfo -e libncurses tree/bin/* || rm -rf tree/share/terminfo tree/lib/terminfo
	fi
	cd tree || exit
}

# build_venv REQUIREMENT... takes the locked wheels, or where an export has none, asks pip's own index.
build_venv() {
	python3 -m venv tree
	[ -z "$(ls inputs)" ] || set -- --no-index --no-deps inputs/*
	tree/bin/python -m pip install --no-cache-dir --disable-pip-version-check "$@"
	grep -rlIF "$HOME/tree" tree/bin tree/pyvenv.cfg | xargs -r sed -i "s|$HOME/tree|$prefix|g"
}

# open_source INPUT JOBS HOME... unpacks a source, and lets what is built from it find the libraries in each HOME by itself.
open_source() {
	staged=$HOME/staged jobs=$2
	[ "$jobs" != 0 ] || jobs=$(nproc)
	mkdir source "$staged"
	tar -xf "inputs/$1" -C source --strip-components=1 --no-same-owner
	cd source || exit
	shift 2
	for home; do
		export CMAKE_PREFIX_PATH="$home${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"
		for dir in "$home/lib" "$home/lib64"; do
			[ ! -d "$dir" ] || export LDFLAGS="${LDFLAGS:+$LDFLAGS }-Wl,-rpath,$dir"
		done
		[ ! -d "$home/lib64/stubs" ] || export LIBRARY_PATH="${LIBRARY_PATH:+$LIBRARY_PATH:}$home/lib64/stubs"
	done
}

make_and_stage() {
	make -j"$jobs"
	make install DESTDIR="$staged"
}

pack_staged() {
	mv "$staged$prefix" "$HOME/tree"
	pack_tree
}
