//go:build full

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/e2e/standin"
	"github.com/hpcsetup/hpcsetup/profiles"
)

const (
	nvidia   = "developer.download.nvidia.com/compute/"
	mellanox = "linux.mellanox.com/public/repo/"
)

// passOff has the lab's Debian nodes say that they run something else, as stand-ins.
func passOff(t *testing.T, l *Lab, id, version string) {
	everywhere(t, l, fmt.Sprintf(`rm /etc/os-release; printf 'NAME="stand-in"\nID=%s\nVERSION_ID=%s\n' >/etc/os-release`, id, version))
}

// standInProfile writes a profile from testdata/stand-in, and the site's catalog that it names.
func standInProfile(t *testing.T, l *Lab, name, catalog string) string {
	Write(t, l.Path(name+"-site.yaml"), catalog)
	return l.WriteProfile(t, name, "catalog: "+name+"-site.yaml\n"+Read(t, "testdata/stand-in/"+name+".yaml"))
}

func nvcc(version string) standin.Files {
	return standin.Files{"/usr/local/cuda-" + version + "/bin/nvcc": standin.Stub(`[ "$1" = -o ] || echo "release ` + version + `, stand-in"`)}
}

// installer is a source tree whose configure script leaves a Makefile that installs some files, and notes its options.
func installer(script string, files standin.Files) standin.Files {
	tree := standin.Files{script: standin.Stub(`echo "$@" >options; printf 'all:\ninstall:\n\tmkdir -p $(DESTDIR)%s\n\tcp -a files/. options $(DESTDIR)%s\n' "${1#*=}" "${1#*=}" >Makefile`)}
	for path, text := range files {
		tree["files/"+path] = text
	}
	return tree
}

var fakeOSU = installer("configure", standin.Files{"libexec/osu-micro-benchmarks/mpi/pt2pt/osu_bw": standin.Stub("echo 1048576 11.88")})

func TestVendorRepositoriesWithApt(t *testing.T) {
	l, site, stranger := NewLab(t, 2, "--link-rate", "0"), standin.New(t), standin.NewKey(t)
	l.Nodes = 1
	applies(t, l.WriteProfile(t, "inbox", "stack: {ofed: inbox, mpi: none}"))
	l.Nodes = 2
	passOff(t, l, "ubuntu", "24.04")
	l.Nodes = 1
	const cuda, doca, oneAPI = nvidia + "cuda/repos/ubuntu2404/x86_64/", mellanox + "doca/3.2.3/ubuntu24.04/x86_64/", "/opt/intel/oneapi/"
	cudaPackages := func(patch string) []standin.Package {
		return append(standin.Empty("9.1."+patch+"-1", "libcudnn9-cuda-12", "libcudnn9-dev-cuda-12"),
			standin.Package{Name: "cuda-toolkit-12-9", Version: "12.9." + patch + "-1", Fields: "Depends: cuda-nvcc-12-9, nsight-systems, bc"},
			standin.Package{Name: "cuda-nvcc-12-9", Version: "12.9." + patch + "-1", Files: nvcc("12.9")},
			standin.Package{Name: "nsight-systems", Version: "2025." + patch})
	}
	site.Apt(site.Key, cuda, "", append(append(cudaPackages("0"), standin.Empty("2.27.3-1+cuda12.9", "libnccl2", "libnccl-dev")...),
		standin.Empty("2.28.9-1+cuda13.0", "libnccl2", "libnccl-dev")...)...)
	site.Apt(stranger, doca, "", standin.Package{Name: "rdma-core", Version: "2510.0.11-1"},
		standin.Package{Name: "doca-ofed-userspace", Version: "3.2.3-01", Fields: "Depends: rdma-core (= 2510.0.11-1)\nConflicts: infiniband-diags, nano"})
	site.Apt(site.Key, "apt.repos.intel.com/oneapi", "all",
		standin.Package{Name: "intel-oneapi-mpi-devel-2021.17", Version: "2021.17.0-1", Files: standin.Files{
			oneAPI + "mpi/2021.17/env/vars.sh": `export I_MPI_ROOT=$(dirname "$(dirname "${BASH_SOURCE[0]}")"); PATH=$I_MPI_ROOT/bin:$PATH`,
			oneAPI + "mpi/2021.17/bin/mpiexec": standin.Stub("echo stand-in"),
		}},
		standin.Package{Name: "intel-oneapi-mkl-devel-2025.3", Version: "2025.3.0-1", Files: standin.Files{
			oneAPI + "mkl/2025.3/env/vars.sh": "export MKLROOT=" + oneAPI + "mkl/2025.3", oneAPI + "mkl/2025.3/lib/libmkl_rt.so": "",
		}})
	site.Publish(site.Key, mellanox+"doca/public_keys/nvidia-doca-debian-gpg-public-key.gpg", "apt.repos.intel.com/intel-gpg-keys/GPG-PUB-KEY-INTEL-SW-PRODUCTS.PUB")
	profile := standInProfile(t, l, "ubuntu24", site.Catalog())
	refused := func(t *testing.T, args ...string) string {
		before := l.Console(t, "node01", "dpkg-query -W").Text()
		out := Run(t, args...).Exits(1).Stdout
		assert.Equal(t, before, l.Console(t, "node01", "dpkg-query -W").Text())
		return out
	}

	t.Run("a wrong key fails in planning", func(t *testing.T) {
		site.Publish(stranger, cuda+"3bf863cc.pub")
		assert.Contains(t, refused(t, "plan", profile), "holds the wrong key ("+stranger.Fingerprint+")")
		assert.Contains(t, refused(t, "catalog", "verify", profile), "FAIL  key")
		// A stranger's key beside the right one is left out, so what it signed does not count.
		Write(t, site.Path(cuda+"3bf863cc.pub"), stranger.Public+site.Key.Public)
		assert.Contains(t, refused(t, "plan", profile), "is not signed")
		site.Apt(site.Key, doca, "")
		assert.Contains(t, Run(t, "catalog", "verify", profile).Text(), "ok    package libnccl2=2*-*+cuda12.9")
	})
	t.Run("only the inbox stack is removed, and the plan says so", func(t *testing.T) {
		l.Console(t, "node01", `mkdir -p /tmp/n/DEBIAN; printf 'Package: nano\nVersion: 1\nArchitecture: all\nMaintainer: none\nDescription: none\n' >/tmp/n/DEBIAN/control
dpkg-deb -b /tmp/n /tmp/n.deb; dpkg -i /tmp/n.deb`).Exits(0)
		assert.Contains(t, refused(t, "plan", profile), "installing them would remove nano")
		l.Console(t, "node01", "dpkg -r nano").Exits(0)
		assert.Contains(t, Run(t, "plan", profile).Text(), "- remove, to make way: infiniband-diags")
	})
	t.Run("nothing installs from a file with a wrong digest", func(t *testing.T) {
		file := site.Path(cuda + "nsight-systems_2025.0_all.deb")
		good := Read(t, file)
		defer Write(t, file, good)
		Write(t, file, good[:len(good)-1]+"x")
		assert.Contains(t, refused(t, "apply", profile, "--yes"), "does not have the digest that it should")
	})
	t.Run("the vendors' packages are held, and their dependencies are not", func(t *testing.T) {
		applies(t, profile)
		assert.Equal(t, "cuda-nvcc-12-9 cuda-toolkit-12-9 doca-ofed-userspace", l.Console(t, "node01", "apt-mark showhold | grep -E 'cuda-[nt]|doca|^bc' | xargs").Text())
		assert.Equal(t, "2.27.3-1+cuda12.9 2510.0.11-1", l.Console(t, "node01", "dpkg-query -W -f '${Version} ' libnccl2 rdma-core").Text())
		assert.Equal(t, "stand-in\n"+oneAPI+"mkl/2025.3", l.As(t, "hpcsetup", "node01", "module load intel-mpi mkl; mpiexec; echo $MKLROOT").Text())
		l.Console(t, "node01", "! grep -rs 127.0.0.1 /etc/apt; apt-mark unhold nsight-systems").Exits(0)
		assert.Contains(t, Run(t, "check", profile).Exits(3).Stdout, "node01  drift: pins: nsight-systems is not held")
	})
	t.Run("a later node gets the locked versions, or is told which is gone", func(t *testing.T) {
		site.Apt(site.Key, cuda, "", cudaPackages("1")...)
		l.Nodes = 2
		profile = standInProfile(t, l, "ubuntu24", site.Catalog())
		old := site.Path(cuda + "cuda-nvcc-12-9_12.9.0-1_all.deb")
		require.NoError(t, os.Rename(old, old+".gone"))
		site.Apt(site.Key, cuda, "", standin.Empty("1", "filler")...)
		assert.Regexp(t, `node02 .*12\.9\.0-1.* for 'cuda-nvcc-12-9' was not found`, refused(t, "plan", profile))
		require.NoError(t, os.Rename(old+".gone", old))
		site.Apt(site.Key, cuda, "", standin.Empty("2", "filler")...)
		applies(t, profile)
		assert.Equal(t, "12.9.0-1 12.9.0-1 2025.0", l.Console(t, "node02", "dpkg-query -W -f '${Version} ' 'cuda-*-12-9' nsight-systems").Text())
	})
	t.Run("pins can be switched off", func(t *testing.T) {
		l.Console(t, "node01", "apt-mark hold bc").Exits(0)
		applies(t, Write(t, profile, Read(t, profile)+"manage: {pins: false}\n"))
		assert.Equal(t, "bc", l.Console(t, "node01", "apt-mark showhold").Text(), "the site's own hold stays")
	})
}

func TestSINGAPreset(t *testing.T) {
	l, site := NewLab(t, 1, "--link-rate", "0", "--os", "debian@12"), standin.New(t)
	passOff(t, l, "ubuntu", "18.04")
	const cuda, learning = nvidia + "cuda/repos/ubuntu1804/x86_64/", nvidia + "machine-learning/repos/ubuntu1804/x86_64/"
	site.Apt(site.Key, cuda, "", standin.Package{Name: "cuda-toolkit-10-0", Version: "10.0.130-1", Files: nvcc("10.0")})
	site.Apt(site.Key, learning, "", append(standin.Empty("7.6.5.32-1+cuda10.0", "libcudnn7", "libcudnn7-dev"), standin.Empty("7.6.5.32-1+cuda10.2", "libcudnn7", "libcudnn7-dev")...)...)
	site.Publish(site.Key, cuda+"3bf863cc.pub", learning+"7fa2af80.pub")
	site.Tarball("github.com/intel/mkl-dnn/releases/download/v1.1/dnnl_lnx_1.1.0_cpu_gomp.tgz", standin.Files{"lib/libdnnl.so": ""})
	cmake := standin.Stub(`[ "$1" != --version ] || exec echo cmake version 3.12.2
mkdir -p python/singa; { echo "$@" "$DNNL_ROOT" $(command -v mpiexec python); cat ../CMakeLists.txt; ls ~/inputs; } >python/singa/_singa_wrap.so
printf 'all:\ninstall:\n\tmkdir -p $(DESTDIR)%s\n' "${1#*=}" >Makefile`)
	nccl := standin.Files{"Makefile": "src.build:\npkg.debian.build:\n\tmkdir -p build/pkg/deb; for p in libnccl2 libnccl-dev; do dpkg-deb -b $$p build/pkg/deb; done\n"}
	for _, name := range []string{"libnccl2", "libnccl-dev"} {
		nccl[name+"/DEBIAN/control"] = "Package: " + name + "\nVersion: 2.4.8-1+cuda10.0\nArchitecture: all\nMaintainer: none\nDescription: stand-in\n"
	}
	profile := standInProfile(t, l, "singa-cuda10", site.Catalog()+fmt.Sprintf(`entries:
- {name: nccl, version: 2.4.8, from: source, git: %s}
- {name: singa, from: source, git: %s, files: [{url: "https://github.com/nusdbsystem/cnmem.git", git: %s}]}
- {name: mpich, version: 3.3.2, from: source, sha256: %s}
- {name: cmake, version: 3.12.2, from: source, sha256: %s}
- {name: osu, version: 7.5.2, from: source, sha256: %s}
`, site.Git("NVIDIA/nccl", nccl),
		site.Git("apache/singa", standin.Files{"CMakeLists.txt": "GIT_REPOSITORY \"https://github.com/nusdbsystem/cnmem.git\"\nGIT_TAG \"master\"\n"}),
		site.Git("nusdbsystem/cnmem", standin.Files{"README": "stand-in"}),
		site.Tarball("www.mpich.org/static/downloads/3.3.2/mpich-3.3.2.tar.gz", installer("configure", standin.Files{"bin/mpiexec": standin.Stub("echo stand-in")})),
		site.Tarball("github.com/Kitware/CMake/releases/download/v3.12.2/cmake-3.12.2.tar.gz", installer("bootstrap", standin.Files{"bin/cmake": cmake})),
		site.Tarball("mvapich.cse.ohio-state.edu/download/mvapich/osu-micro-benchmarks-7.5.2.tar.gz", fakeOSU)))
	loaded, err := profiles.Load(profile)
	require.NoError(t, err)
	t.Setenv("PIP_NO_INDEX", "1")
	t.Setenv("PIP_FIND_LINKS", standin.Wheels(t, loaded.Stack.Pip))

	refusal := Run(t, "apply", profile, "--yes").Exits(2)
	assert.Contains(t, refusal.Stdout, "dnnl_lnx_1.1.0_cpu_gomp.tgz")
	assert.Contains(t, refusal.Stderr, "--trust-downloads")
	assert.NoFileExists(t, strings.TrimSuffix(profile, filepath.Ext(profile))+".lock")
	applies(t, profile, "--trust-downloads")
	assert.Contains(t, applies(t, profile), "Nothing changed", "consent is given once")

	out := l.As(t, "hpcsetup", "node01", `module load singa; cat $PYTHONPATH/singa/_singa_wrap.so /opt/hpcsetup/mpich/3.3.2/options; pip list --format=freeze; apt-mark showhold`).Text()
	for _, want := range []string{
		"-DENABLE_TEST=ON -DUSE_CUDA=ON -DUSE_PYTHON3=ON -DUSE_DNNL=ON -DUSE_DIST=ON .. /opt/hpcsetup/onednn/1.1 /opt/hpcsetup/mpich/3.3.2/bin/mpiexec",
		"/inputs/cnmem.tar\ncnmem.tar", "--disable-fortran", "onnx==1.6.0", "libcudnn7\nlibcudnn7-dev\nlibnccl-dev\nlibnccl2",
	} {
		assert.Contains(t, out, want)
	}
	assert.NotContains(t, out, "GIT_REPOSITORY")
	assert.Equal(t, "passwordauthentication no\n7.6.5.32-1+cuda10.0", l.Console(t, "node01", "sshd -T | grep ^passwordauth; dpkg-query -W -f '${Version}' libcudnn7").Text())
	assert.Contains(t, Run(t, "validate", profile).Exits(1).Stdout, "what ran was not osu_bw")
}
