# shellcheck shell=sh
# The GPU driver at work.

load_driver() {
	modprobe nvidia || fail "the nvidia module does not load: $(dmesg | grep -iE 'nvrm|nvidia|lockdown' | tail -n 1)"
	modprobe -a nvidia-uvm ib_umad || true # the CUDA kernel, and Fabric Manager, show whether they matter
}

check_gpus() {
	[ -e /sys/module/nvidia ] || fail "the nvidia module is not loaded"
	listed=$(timeout 120 nvidia-smi -L 2>&1) || fail "nvidia-smi fails: $(echo "$listed" | head -n 1)"
	found=$(echo "$listed" | grep -c '^GPU ') || true
	[ "$found" = "$1" ] || fail "nvidia-smi finds $found of the $1 GPUs on the bus; see dmesg"
}

check_fabric_manager() {
	nv-fabricmanager --version 2>&1 | grep -qwF "$(cat /sys/module/nvidia/version)" || fail "Fabric Manager is not at the driver's version, $(cat /sys/module/nvidia/version)"
	check_service nvidia-fabricmanager
}

peermem_file=/etc/modules-load.d/hpcsetup-peermem.conf

check_peermem() {
	[ -e $peermem_file ] && [ -e /sys/module/nvidia_peermem ] || fail "nvidia-peermem is not loaded, now and at boot"
}

put_peermem() {
	modprobe nvidia-peermem || fail "nvidia-peermem does not load, so it does not match OFED's modules: $(dmesg | tail -n 1)"
	remember_file $peermem_file
	put_file $peermem_file 644 'nvidia-peermem
'
}

# run_kernel GPUS
run_kernel() {
	scratch=$(mktemp -d -p /var/lib/hpcsetup)
	trap 'rm -rf "$scratch"' EXIT
	cat >"$scratch/k.cu" <<-'CUDA'
		#include <cstdio>
		__global__ void twice(int *x) { *x *= 2; }
		int main() {
			int count = 0, good = 0;
			cudaGetDeviceCount(&count);
			for (int i = 0; i < count; i++) {
				int value = 21, *there;
				cudaSetDevice(i);
				cudaMalloc(&there, sizeof value);
				cudaMemcpy(there, &value, sizeof value, cudaMemcpyHostToDevice);
				twice<<<1, 1>>>(there);
				cudaMemcpy(&value, there, sizeof value, cudaMemcpyDeviceToHost);
				good += value == 42;
			}
			printf("%d (%s)\n", good, cudaGetErrorString(cudaGetLastError()));
		}
	CUDA
	# Code for the GPUs that are here needs no compiling by a driver, which may be older than the toolkit.
	nvcc -arch=native -o "$scratch/k" "$scratch/k.cu" 2>/dev/null || nvcc -o "$scratch/k" "$scratch/k.cu"
	answer=$(timeout 300 "$scratch/k") || true
	[ "${answer%% *}" = "$1" ] || fail "of $1 GPUs, a CUDA kernel ran on ${answer:-none}"
}
