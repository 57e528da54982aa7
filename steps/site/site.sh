# shellcheck shell=bash
# Finds the site's MPI as a user would, in a login shell, and builds OSU for it.

stop() {
	echo "::fail $*"
	exit 1
}

load_modules() {
	for name; do
		type module >/dev/null 2>&1 || stop "a login has no module command; give a path in place of the module"
		module load "$name" >/dev/null 2>&1
		case :${LOADEDMODULES-}: in
		*":$name:"* | *":$name/"*) ;;
		*) stop "the module $name does not load; see \`module avail\`, and list those that it needs before it" ;;
		esac
	done
}

# first_program FILE...
first_program() {
	for file; do
		[ ! -f "$file" ] || [ ! -x "$file" ] || { echo "$file" && return; }
	done
	return 1
}

osu_under() {
	for dir; do
		first_program "$dir"{,/osu_bw,/bin/osu_bw,/pt2pt/osu_bw,/mpi/pt2pt/osu_bw} "$dir"/{libexec,tests}/osu-micro-benchmarks*{,/mpi/pt2pt}/osu_bw
	done
}

# Another MPI's osu_bw may well start under this one's launcher, and would then be measured in its place.
belongs() {
	libraries=$(ldd "$(readlink -f "$1")" 2>/dev/null)
	library=$(awk '$1 ~ /^libmpi(ch)?\.so/ { print $3; exit }' <<<"$libraries")
	case $banner:$libraries in
	*Open*:*libopen-pal*) ;;
	*Open*:* | *:*libopen-pal*) return 1 ;;
	esac
	[[ $(readlink -f "$library") == "$(readlink -f "$prefix")"/* ]]
}

# find_site MPI_PATH OSU_PATH MODULE...
find_site() {
	mpi=$1 osu=$2
	shift 2
	load_modules "$@"
	if [ -n "$mpi" ]; then
		mpiexec=$(first_program "$mpi"{,/bin/mpiexec,/mpiexec}) || stop "there is no mpiexec at $mpi; correct the path"
	elif ! mpiexec=$(command -v mpiexec); then
		[ $# = 0 ] || stop "there is no mpiexec on the PATH once $* is loaded; name the MPI's own module"
		mpiexec=$(first_program /usr/mpi/gcc/*/bin/mpiexec /opt/hpcx*/ompi/bin/mpiexec /usr/lib64/*/bin/mpiexec /opt/{*,*/*,*/*/*}/bin/mpiexec) ||
			stop "no mpiexec was found; say where it is, as in {use: existing, path: /opt/openmpi} or {use: existing, module: openmpi}"
	fi
	prefix=${mpiexec%/*/*}
	prefix=${prefix:-/usr}
	banner=$(timeout 20 "$mpiexec" --version 2>&1 | head -n 2 | tr '\n' ' ')
	# Hydra gives the version of the MPICH that it came from.
	[[ $banner != HYDRA* ]] || banner="$("${mpiexec%/*}/mpichversion" 2>/dev/null | head -n 1) $banner"
	printf '\n::mpiexec %s\n::banner %s\n::home %s\n' "$mpiexec" "$banner" "$HOME"
	env | grep -E '^(PATH|LD_LIBRARY_PATH|(OMPI|OPAL|PRTE|PMIX|I_MPI|FI|UCX|MV2|MVP|MPICH|MPIR|MPIEXEC|HYDRA|HCOLL)_\w+)=' | sed 's/^/::env /'
	if [ -n "$osu" ]; then
		found=$(osu_under "$osu" | head -n 1)
		[ -n "$found" ] || stop "there is no osu_bw at $osu; correct the path"
		echo "::osu $found"
		return
	fi
	{ command -v osu_bw; osu_under "$prefix" /usr/local /usr; } | while read -r found; do
		! belongs "$found" || echo "::osu $found"
	done
}

# build_osu MPIEXEC DIRECTORY CONFIGURE_OPTION... reads the tarball from descriptor 3, and leaves the programs in DIRECTORY.
build_osu() {
	mpicc=${1%/*}/$(basename "$1" | sed -E 's/^mpi(exec|run)(\.hydra)?/mpicc/') into=$2
	shift 2
	[ -x "$mpicc" ] || stop "there is no $mpicc to build it with; install the MPI's development files, or give the path of an osu_bw"
	mkdir -p "$into"
	work=$(mktemp -d "$into/build.XXXXXX")
	trap 'rm -rf "$work"' EXIT
	cd "$work" || exit
	(
		set -e
		tar -xz --strip-components=1 <&3
		# None of the three is in C++, but configure wants a compiler for it.
		./configure CC="$mpicc" CXX="${mpicc/mpicc/mpicxx}" "$@"
		for name in osu_barrier osu_latency osu_bw; do
			dir=$(find . -name $name.c -printf '%h\n' -quit)
			make -j4 -C "$dir" $name
			cp "$dir/$name" .
		done
		mv osu_barrier osu_latency osu_bw "$into"
	) >log 2>&1
	[ -x "$into/osu_bw" ] || stop "$({ grep -m 1 -iE 'error[: ]|not found|No such file' log || tail -n 1 log; } | cut -c-300); it needs make and a compiler"
}
