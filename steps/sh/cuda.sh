# shellcheck shell=sh

# verify_nvcc NVCC VERSION needs no GPU.
verify_nvcc() {
	"$1" --version | grep -F "release $2," || fail "$1 is not version $2"
	scratch=$(mktemp -d)
	echo '__global__ void k(float *x) { x[threadIdx.x] *= 2; } int main() { k<<<1, 1>>>(0); }' >"$scratch/k.cu"
	compiled=true
	"$1" -o "$scratch/k" "$scratch/k.cu" || compiled=false
	rm -rf "$scratch"
	$compiled || fail "$1 cannot compile a kernel with this system's compiler; choose another CUDA version"
}
