package export

import (
	"cmp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/exp/golden"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hpcsetup/hpcsetup/profiles"
)

func preset(t *testing.T, name string) Export {
	t.Helper()
	profile, err := profiles.Load(profiles.PresetPrefix + name)
	require.NoError(t, err)
	profile.Stack.OS = cmp.Or(profile.Stack.OS, "rocky@9")
	return exportOf(t, offline(t, profile, "x86_64"))
}

func TestEveryPresetExportsInEveryFormat(t *testing.T) {
	for _, name := range profiles.Presets() {
		e := preset(t, name)
		shellParses(t, e)
		parses(t, e.shell())
		for _, stage := range e.containerStages() {
			assert.Contains(t, e.dockerfile(), "\nRUN "+run(stage))
			assert.Contains(t, e.apptainer(), "\n"+run(stage))
		}
	}
}

// items holds what each reference recipe does, in the words in which a script must do it.
var items = map[string][]string{
	"singa-cuda10": {
		"cuda/repos/ubuntu1804/x86_64/", "cuda-toolkit-10-0",
		"libcudnn7=7.6.5.32-1+cuda10.0 libcudnn7-dev=7.6.5.32-1+cuda10.0", "put_pins '.*-10-0|libcudnn.*|libnccl.*'",
		"git build-essential autoconf libtool libprotobuf-dev libopenblas-dev libpcre3-dev protobuf-compiler wget swig openssh-server python3-dev python3-pip python3-setuptools libgoogle-glog-dev",
		"build_venv tqdm==4.64.1 wheel==0.37.1 numpy==1.19.5 setuptools==59.6.0 protobuf==3.19.6 Deprecated==1.2.14 future==1.0.0 onnx==1.6.0",
		"v3.12.2/cmake-3.12.2.tar.gz 0f97485799e5", "./bootstrap",
		"v1.1/dnnl_lnx_1.1.0_cpu_gomp.tgz", "export DNNL_ROOT=/opt/hpcsetup/onednn/1.1",
		"nccl.git#7c72dee660e4", "devscripts", "debhelper", "fakeroot", "src.build", "pkg.debian.build", "libnccl2=2.4.8-1+cuda10.0 libnccl-dev=2.4.8-1+cuda10.0",
		"mpich-3.3.2.tar.gz 4bfaf8837a54", "set -- --disable-fortran", "export PATH=/opt/hpcsetup/mpich/3.3.2/bin",
		"singa.git#374fef4ab32c", "cnmem.git#64a57cfc0632", "set -- -DENABLE_TEST=ON -DUSE_CUDA=ON -DUSE_PYTHON3=ON -DUSE_DNNL=ON -DUSE_DIST=ON",
		"export PYTHONPATH=/opt/hpcsetup/singa/4.0.0-mpich-3.3.2/python", "PasswordAuthentication no", "exec /usr/sbin/sshd -D",
	},
	"rocky-ofed-osu": {
		"epel/8/Everything", "enable_source powertools", "dnf-plugins-core make gdb wget numactl-devel which",
		"gcc-toolset-9 ", ". /opt/rh/gcc-toolset-9/enable", "RPM-GPG-KEY-Mellanox", "mlnx_ofed/5.6-2.0.9.0/rhel8.6/x86_64/",
		"rdma-core=", "ucx-ib=1.13.0", "ucx-devel=1.13.0", "ucx-knem=1.13.0", "ucx-cma=1.13.0", "ucx-rdmacm=1.13.0",
		"openmpi=4.1.4rc1", "/usr/mpi/gcc/openmpi-4.1.4rc1", "export OMPI_DIR=", "export LD_LIBRARY_PATH=", "export MANPATH=",
		"osu-micro-benchmarks-7.4.tar.gz 1edd0c2efa61", "CC=mpicc CXX=mpicxx CFLAGS=-O3", "/mpi/pt2pt/osu_bw\n",
	},
	"intel-hpc-centos7": {
		"compat-libstdc++-33 nscd nss-pam-ldapd openssl098e", "redhat-lsb-submod-security spax tcl tcsh time",
		"https://us-east-1-aws-parallelcluster.s3.us-east-1.amazonaws.com/archives/IntelHPC/el7/hpc_platform_spec/intel-hpc-platform-hpc-cluster-2018.0-7.el7.x86_64.rpm",
		"psxe/intel-daal-common-runtime-2020.4-17.noarch.rpm", "psxe/intel-psxe-runtime-2020.4-17.i486.rpm", "psxe/intel-psxe-runtime-2020.4-17.x86_64.rpm",
		"psxe/intel-openmp-runtime-32bit-2020.4-17.i486.rpm", "psxe/intel-mpi-runtime-64bit-2020.4-17.x86_64.rpm",
		"intelpython2/intelpython2-2019.4-088.x86_64.rpm", "intelpython3/intelpython3-2020.2-902.x86_64.rpm", "--retry 3", "/etc/intel-hpc-platform-release",
		"/usr/share/Modules/modulefiles/intelpython/2", "/usr/share/Modules/modulefiles/intelpython/3",
		"put_generated /usr/share/Modules/modulefiles/intelmkl/2020.4-17", "/opt/intel/psxe_runtime/linux/mkl/bin/mklvars.sh",
		"put_generated /usr/share/Modules/modulefiles/intelpsxe/2020.4-17", "/opt/intel/psxe_runtime/linux/bin/psxevars.sh",
	},
}

func TestReferencePresetsDoWhatTheirRecipesDo(t *testing.T) {
	for name, wanted := range items {
		t.Run(name, func(t *testing.T) {
			e, script := preset(t, name), ""
			for _, stage := range e.containerStages() {
				script += "\n# " + stage.title + "\n" + definitions.ReplaceAllString(stage.script, "")
			}
			golden.RequireEqual(t, script)
			for _, item := range wanted {
				assert.True(t, strings.Contains(e.library()+script, item), item)
			}
			assert.NotRegexp(t, "chpasswd|PermitRootLogin|UsePAM", script)
		})
	}
}

func TestEachArgumentOfTheRockyPresetCanBeOverridden(t *testing.T) {
	profile := preset(t, "rocky-ofed-osu").Profile
	require.NoError(t, profiles.Decode("test", []byte(`stack: {os: almalinux@8.10, gcc: 11, ofed: mlnx@5.8, ucx: ofed-ucx@1.14.0,
mpi: ofed-openmpi@4.1.5a1, osu: 7.5.2, jobs: 4, settings: {ofed_os: ol}}`), profile))
	script := exportOf(t, offline(t, profile, "x86_64")).shell()
	for _, item := range []string{"gcc-toolset-11", "5.8-7.0.6.1/ol8.10/", "ucx-ib=1.14.0", "openmpi-4.1.5a1", "open_source osu-micro-benchmarks-7.5.2.tar.gz 4"} {
		assert.True(t, strings.Contains(script, item), item)
	}
}
