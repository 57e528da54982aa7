//go:build full

package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/e2e/standin"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// The nodes are Debian with its real dnf. The distribution's own RPMs are empty, and Debian's programs do their work.
func TestVendorRepositoriesWithDnf(t *testing.T) {
	l, site := NewLab(t, 2, "--link-rate", "0", "--share", "/opt/intel"), standin.New(t)
	applies(t, l.WriteProfile(t, "dnf", "stack: {mpi: none, packages: [dnf, rpm, dnf-plugins-core, make, zstd, environment-modules]}"))
	distribution := standin.NewKey(t)
	site.Publish(distribution, "distribution/key")
	site.Dnf(distribution, "distribution/base", append(standin.Empty("1-1", "zstd", "tar", "bzip2", "xz", "gzip", "environment-modules", "gcc", "gcc-c++", "gcc-gfortran",
		"make", "python3-dnf-plugin-versionlock", "yum-plugin-versionlock", "dnf-plugins-core", "gdb", "wget", "which", "libnl3"), standin.Empty("48.0-1", "rdma-core", "openmpi")...)...)
	site.Dnf(distribution, "distribution/devel", standin.Empty("1-1", "numactl-devel")...)
	repository := func(id, path string, enabled int) string {
		return fmt.Sprintf("[%s]\nname=%[1]s\nbaseurl=%sdistribution/%s\ngpgcheck=1\ngpgkey=%[2]sdistribution/key\nenabled=%[4]d\n", id, site.URL, path, enabled)
	}
	everywhere(t, l, "mkdir -p /etc/yum.repos.d /etc/pki/rpm-gpg; ln -s modules /usr/share/Modules; rm -f /etc/dnf/plugins/local.conf\n"+
		"printf '[main]\\nenabled=1\\nlocklist=/etc/dnf/plugins/versionlock.list\\n' >/etc/dnf/plugins/versionlock.conf; touch /etc/dnf/plugins/versionlock.list\n"+
		shell.Line("printf %s >/etc/yum.repos.d/stand-in.repo", repository("baseos", "base", 1)+repository("powertools", "devel", 0)+repository("crb", "devel", 0))+
		shell.Line("printf %s >/etc/pki/rpm-gpg/RPM-GPG-KEY-rockyofficial", distribution.Public)+"cp /etc/pki/rpm-gpg/RPM-GPG-KEY-rockyofficial /etc/pki/rpm-gpg/RPM-GPG-KEY-CentOS-7")
	site.Publish(site.Key, "dl.fedoraproject.org/pub/epel/RPM-GPG-KEY-EPEL-8", "archives.fedoraproject.org/pub/archive/epel/RPM-GPG-KEY-EPEL-7")

	t.Run("a bundle, and remove", func(t *testing.T) { bundleAndRemove(t, l, site, distribution) })
	t.Run("rocky-ofed-osu", func(t *testing.T) { rockyPreset(t, l, site, distribution) })
	t.Run("CUDA and DOCA", func(t *testing.T) { rocky9(t, l, site) })
	t.Run("intel-hpc-centos7", func(t *testing.T) { intelPreset(t, l, site, distribution) })
}

func bundleAndRemove(t *testing.T, l *Lab, site *standin.Site, distribution standin.Key) {
	everywhere(t, l, "rm /var/lib/hpcsetup/ledger/packages-before") // which is dpkg's
	passOff(t, l, "rocky", "9.8")
	site.Dnf(distribution, "distribution/base", append(standin.Empty("1-1", "under", "shared"), standin.Package{Name: "top", Version: "1-1", Fields: "Requires: under, shared"})...)
	site.RPMs(distribution, "own", "x86_64", standin.Package{Name: "own", Version: "1-1", Fields: "Requires: shared"})
	profile, bundle := l.WriteProfile(t, "rpms", bare+", packages: [top]}"), l.Path("rpms.bundle")
	Run(t, "bundle", profile, "-o", bundle).Exits(0)
	everywhere(t, l, "rm -rf /var/cache/hpcsetup; mv /etc/yum.repos.d/stand-in.repo /root")
	require.NoError(t, os.Rename(site.Path("distribution"), site.Path("away")))
	applies(t, profile, "--bundle", bundle)
	require.NoError(t, os.Rename(site.Path("away"), site.Path("distribution")))
	l.Copy(t, site.Path("own/own-1-1.x86_64.rpm"), "node01", "/root/own.rpm")
	l.Console(t, "node01", "rpm -q top under; rpm -i --nosignature /root/own.rpm").Exits(0)
	Run(t, "remove", profile, "--yes").Exits(0)
	assert.Equal(t, "own\nshared", l.Console(t, "node01", "rpm -qa --qf '%{NAME}\n' | sort; rpm -e own shared").Text())
	assert.Empty(t, l.Console(t, "node02", "rpm -qa").Text())
	everywhere(t, l, "mv /root/stand-in.repo /etc/yum.repos.d")
}

func rockyPreset(t *testing.T, l *Lab, site *standin.Site, distribution standin.Key) {
	passOff(t, l, "rocky", "8.6")
	const ofed, toolset, mpi = mellanox + "mlnx_ofed/5.6-2.0.9.0/rhel8.6/x86_64/", "/opt/rh/gcc-toolset-9/", "/usr/mpi/gcc/openmpi-4.1.4rc1/"
	site.Dnf(site.Key, "dl.fedoraproject.org/pub/epel/8/Everything/x86_64", standin.Empty("1-1", "dkms")...)
	site.Dnf(distribution, "dl.rockylinux.org/vault/rocky/8.6/BaseOS/x86_64/os", standin.Empty("0-1", "gdb")...)
	site.Dnf(distribution, "dl.rockylinux.org/vault/rocky/8.6/AppStream/x86_64/os", append(standin.Empty("9.2-1", "gcc-toolset-9-gcc-c++", "gcc-toolset-9-gcc-gfortran"),
		standin.Package{Name: "gcc-toolset-9", Version: "9.0-4", Files: standin.Files{
			toolset + "enable": "export PATH=" + toolset + "root/usr/bin${PATH:+:${PATH}}", toolset + "root/usr/bin/gcc": standin.Stub("echo 9"),
		}})...)
	packages := append(standin.Empty("56mlnx40-1.56209", "infiniband-diags", "libibverbs", "libibverbs-utils"),
		standin.Package{Name: "rdma-core", Version: "56mlnx40-1.56209", Fields: "Requires: libnl3"},
		standin.Package{Name: "ofed-scripts", Version: "5.6-OFED.5.6.2.0.9"},
		standin.Package{Name: "ucx", Version: "1.13.0-1.56209", Files: standin.Files{"/usr/bin/ucx_info": standin.Stub("echo stand-in")}},
		standin.Package{Name: "openmpi", Version: "4.1.4rc1-1.56209", Files: standin.Files{mpi + "bin/mpiexec": standin.Stub("echo stand-in")}})
	for _, piece := range []string{"ib", "devel", "knem", "cma", "rdmacm"} {
		packages = append(packages, standin.Package{Name: "ucx-" + piece, Version: "1.13.0-1.56209", Fields: "Requires: ucx"})
	}
	site.Publish(site.Key, "www.mellanox.com/downloads/ofed/RPM-GPG-KEY-Mellanox")
	profile := standInProfile(t, l, "rocky-ofed-osu", site.Catalog()+"entries:\n- {name: osu, version: '7.4', from: source, sha256: "+
		site.Tarball("mvapich.cse.ohio-state.edu/download/mvapich/osu-micro-benchmarks-7.4.tar.gz", fakeOSU)+"}\n")

	site.Dnf(standin.NewKey(t), ofed, packages...)
	assert.Regexp(t, "Public key for .* is not installed|GPG check FAILED", Run(t, "plan", profile).Exits(1).Stdout)
	site.Dnf(site.Key, ofed, packages...)
	Run(t, "plan", profile).Exits(0)
	assert.Empty(t, l.Console(t, "head", "rpm -qa").Text(), "planning imports no key")
	assert.Contains(t, Run(t, "catalog", "verify", profile).Text(), "ok    package ucx-knem=1.13.0*")
	applies(t, profile)

	out := l.As(t, "hpcsetup", "node02", "module load osu; gcc; readlink -f $OMPI_DIR; cat /opt/hpcsetup/osu/*/options").Text()
	assert.Equal(t, "9\n"+strings.TrimSuffix(mpi, "/")+"\n--prefix=/opt/hpcsetup/osu/7.4-ofed-openmpi-4.1.4rc1 CC=mpicc CXX=mpicxx CFLAGS=-O3", out)
	locks := l.Console(t, "node02", "dnf -q --disablerepo='*' versionlock list").Text()
	assert.Contains(t, locks, "rdma-core-56mlnx40-1.56209")
	assert.Contains(t, locks, "ucx-1.13.0")
	assert.NotContains(t, locks, "libnl3")
	assert.NotContains(t, l.Console(t, "node02", "dnf -q --disablerepo='*' repoquery --userinstalled").Text(), "libnl3")
	l.Console(t, "node01", "rpm -e ucx-knem").Exits(0)
	assert.Contains(t, Run(t, "check", profile).Exits(3).Stdout, "node01  drift: ucx: not installed: ucx-knem")
	applies(t, profile)
}

func rocky9(t *testing.T, l *Lab, site *standin.Site) {
	passOff(t, l, "rocky", "9.8")
	const cuda = nvidia + "cuda/repos/rhel9/x86_64/"
	site.Publish(site.Key, cuda+"D42D0685.pub", mellanox+"doca/public_keys/nvidia-doca-rpm-gpg-public-key.asc")
	site.Dnf(site.Key, cuda, standin.Empty("2.30.7-1+cuda13.3", "libnccl", "libnccl-devel")...)
	site.Dnf(site.Key, cuda, append(append(standin.Empty("2.28.9-1+cuda13.0", "libnccl", "libnccl-devel"), standin.Empty("9.1-1", "libcudnn9-cuda-13", "libcudnn9-devel-cuda-13")...),
		standin.Package{Name: "cuda-toolkit-13-0", Version: "13.0.2-1", Files: nvcc("13.0")})...)
	site.Dnf(site.Key, mellanox+"doca/3.2.3/rhel9/x86_64", standin.Package{Name: "rdma-core", Version: "2510.0.11-1", Fields: "Obsoletes: libibverbs-utils"},
		standin.Package{Name: "doca-ofed-userspace", Version: "3.2.3-01", Fields: "Requires: rdma-core = 2510.0.11-1"})
	assert.Contains(t, applies(t, standInProfile(t, l, "rocky9", site.Catalog())), "- remove, to make way: libibverbs-utils")
	assert.Equal(t, "libnccl-2.28.9-1+cuda13.0.x86_64\nrdma-core-2510.0.11-1.x86_64", l.Console(t, "node01", "rpm -q libnccl rdma-core").Text())
}

func intelPreset(t *testing.T, l *Lab, site *standin.Site, distribution standin.Key) {
	passOff(t, l, "centos", "7")
	known, err := catalog.Load()
	require.NoError(t, err)
	site.Dnf(distribution, "vault.centos.org/7.9.2009/os/x86_64", standin.Empty("1-1", known.Of("intel-hpc-platform")[0].Packages...)...)
	site.Dnf(distribution, "vault.centos.org/7.9.2009/updates/x86_64", standin.Empty("2-1", "nscd")...)
	site.Dnf(site.Key, "archives.fedoraproject.org/pub/archive/epel/7/x86_64", standin.Empty("1-1", "dkms")...)
	const bucket, psxe = "cn-north-1-aws-parallelcluster.s3.cn-north-1.amazonaws.com.cn/archives/IntelHPC/el7/", "/opt/intel/psxe_runtime/linux/"
	named := func(version, format, names string) (packages []standin.Package) {
		for name := range strings.FieldsSeq(names) {
			packages = append(packages, standin.Package{Name: fmt.Sprintf(format, name), Version: version})
		}
		return packages
	}
	const both = "tbb tbb-libs comp daal icc ifort ipp mkl openmp"
	intel := standin.NewKey(t)
	site.RPMs(intel, bucket+"hpc_platform_spec", "x86_64", append(named("2018.0-7.el7", "intel-hpc-platform-%s",
		"core-advisory core-intel-runtime core-intel-runtime-advisory compat-hpc compat-hpc-advisory hpc-cluster"),
		standin.Package{Name: "intel-hpc-platform-core", Version: "2018.0-7.el7", Fields: "Requires: libnl3, numactl-libs", Files: standin.Files{"/etc/intel-hpc-platform-release": "stand-in"}})...)
	site.Dnf(distribution, "vault.centos.org/7.9.2009/os/x86_64", standin.Empty("1-1", "numactl-libs")...)
	site.RPMs(intel, bucket+"psxe", "noarch", named("2020.4-17", "intel-%s-common-runtime", "tbb mkl psxe ipp ifort icc daal comp")...)
	site.RPMs(intel, bucket+"psxe", "i486", append(named("2020.4-17", "intel-%s-runtime-32bit", both), standin.Empty("2020.4-17", "intel-psxe-runtime")...)...)
	site.RPMs(intel, bucket+"psxe", "x86_64", append(named("2020.4-17", "intel-%s-runtime-64bit", both+" mpi"), standin.Package{Name: "intel-psxe-runtime", Version: "2020.4-17", Files: standin.Files{
		psxe + "bin/psxevars.sh":    "export I_MPI_ROOT=" + psxe + "mpi",
		psxe + "mkl/bin/mklvars.sh": "export MKLROOT=" + psxe + "mkl LD_LIBRARY_PATH=" + psxe + "mkl/lib/$1:$LD_LIBRARY_PATH",
	}})...)
	for python, version := range map[string]string{"intelpython2": "2019.4-088", "intelpython3": "2020.2-902"} {
		site.RPMs(intel, bucket+python, "x86_64", standin.Package{Name: python, Version: version, Files: standin.Files{"/opt/intel/" + python + "/bin/python": standin.Stub("echo " + python)}})
	}
	profile := standInProfile(t, l, "intel-hpc-centos7", site.Catalog())
	Write(t, profile, Read(t, profile)+"stack:\n  settings: {region: cn-north-1, domain: amazonaws.com.cn}\n")

	pid := AsRoot(t, "podman", "inspect", "--format", "{{.State.Pid}}", l.Container("node02")).Text()
	AsRoot(t, "nsenter", "--mount", "--target", pid, "umount", "/opt/intel").Exits(0)
	out := Run(t, "apply", profile, "--yes", "--no-validate", "--trust-downloads").Exits(1).Stdout
	assert.Contains(t, out, "node02  failed: /opt/intel is not shared; export it from the head")
	Run(t, "check", profile, "--nodes", "head,node01").Exits(0)

	assert.Equal(t, "intelpython3\n"+psxe+"mkl/lib/intel64 "+psxe+"mpi", l.As(t, "hpcsetup", "node01",
		"module is-avail intelpython/2; module load intelpython/3 intelmkl intelpsxe; python; echo $LD_LIBRARY_PATH $I_MPI_ROOT").Text())
	count := func(host, pattern string) string {
		return l.Console(t, host, "rpm -qa | grep -cE '"+pattern+"' || true").Text()
	}
	assert.Equal(t, []string{"7", "7", "31", "0"}, []string{
		count("head", "^intel-hpc"), count("node01", "^intel-hpc"), count("head", "2020.4-17|intelpython"), count("node01", "2020.4-17|intelpython"),
	})
}
