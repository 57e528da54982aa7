# shellcheck shell=sh
# What a catalog entry can prove itself with.

verify_has() {
	[ -e "$1" ] || fail "$1 is missing; see the log of its build or install"
}

verify_runs() {
	"$@" || fail "$1 does not run here"
}

# verify_says TEXT COMMAND...
verify_says() {
	text=$1
	shift
	"$@" | grep -F "$text" || fail "$1 does not say '$text'"
}

verify_links() {
	verify_has "$1"
	! ldd "$1" | grep 'not found' || fail "$1 needs libraries that are not here"
}

# verify_nvcc VERSION needs no GPU.
verify_nvcc() {
	verify_says "release $1," nvcc --version
	scratch=$(mktemp -d)
	trap 'rm -rf "$scratch"' EXIT
	echo '__global__ void k(float *x) { x[threadIdx.x] *= 2; } int main() { k<<<1, 1>>>(0); }' >"$scratch/k.cu"
	nvcc -o "$scratch/k" "$scratch/k.cu" || fail "nvcc cannot compile a kernel with this system's compiler; choose another CUDA or GCC"
}
