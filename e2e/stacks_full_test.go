//go:build full

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/remote/shell"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

// install applies a stack of testdata/real, which must then need nothing more.
func install(t *testing.T, l *Lab, name string, more ...string) Result {
	t.Helper()
	profile := l.WriteProfile(t, "profile", Read(t, "testdata/real/"+name+".yaml")+strings.Join(more, "\n"))
	result := Run(t, "apply", profile, "--yes", "--no-validate", "--json").Exits(0)
	Run(t, "check", profile).Exits(0)
	return result
}

// compiles builds a C or CUDA program on a compute node, with modules loaded, and returns what the last command prints.
func compiles(t *testing.T, l *Lab, host, modules, file, source, commands string) string {
	t.Helper()
	return l.As(t, "hpcsetup", host, "module load "+modules+"\n"+strings.TrimSpace(shell.Line("printf %s", source))+" >"+file+"\n"+commands).Text()
}

func nvccCompiles(t *testing.T, l *Lab, module string) {
	t.Helper()
	const kernel = "#include <cmath>\n__global__ void twice(float *x) { x[threadIdx.x] *= 2; }\nint main() { twice<<<1, 32>>>(0); }\n"
	out := compiles(t, l, "node01", "cuda/"+module, "k.cu", kernel, "nvcc --version; nvcc -o k k.cu; nvcc -ptx -o - k.cu")
	assert.Contains(t, out, "release "+strings.TrimSuffix(module, "-distro")+",")
	assert.Contains(t, out, ".entry _Z5twicePf")
}

func TestCUDAVersionsStandSideBySide(t *testing.T) {
	l := NewLab(t, 1, "--link-rate", "0")
	install(t, l, "cuda-12")
	install(t, l, "cuda-13")
	nvccCompiles(t, l, "12.9")
	nvccCompiles(t, l, "13.0")
	assert.Equal(t, "13", l.As(t, "hpcsetup", "node01", "module load cuda/13.0; gcc -dumpversion").Text())
}

func TestCUDAFromDebian(t *testing.T) {
	l := NewLab(t, 1, "--link-rate", "0", "--os", "debian@12")
	profile := Write(t, l.Profile(), "version: 1\nssh: {config: ./ssh_config}\nnodes: {compute: node01}\n"+Read(t, "testdata/real/cuda-debian.yaml"))
	Run(t, "apply", profile, "--yes", "--no-validate").Exits(0)
	Run(t, "check", profile).Exits(0)
	nvccCompiles(t, l, "11.8-distro")
	held := l.Console(t, "node01", "apt-mark showhold").Text()
	assert.Contains(t, held, "nvidia-cuda-toolkit")
	assert.NotContains(t, held, "libc6")
}

func TestStacksOnDebian12(t *testing.T) {
	l := NewLab(t, 2, "--link-rate", "0", "--os", "debian@12")
	t.Run("CUDA 10 with cuDNN 7 and MPICH 3", func(t *testing.T) {
		install(t, l, "cuda-10")
		const program = "#include <stdio.h>\nlong cudnnGetVersion(void), cudnnGetCudartVersion(void);\nint main(void) { printf(\"%ld %ld\", cudnnGetVersion(), cudnnGetCudartVersion()); }\n"
		assert.Equal(t, "7605 10000", compiles(t, l, "head", "cuda/10.0", "c.c", program, "gcc c.c -lcudnn && ./a.out"))
		mpiRunsEverywhere(t, l, "hpcsetup", "mpich/3.3.2", hydra)
	})
	t.Run("Open MPI 4 over UCX", func(t *testing.T) {
		install(t, l, "openmpi-ucx")
		assert.Contains(t, l.As(t, "hpcsetup", "node01", "module load openmpi/4.1.4; ucx_info -v").Text(), "1.13.1")
		mpiRunsEverywhere(t, l, "hpcsetup", "openmpi/4.1.4", openMPI+overUCX)
	})
	t.Run("the distribution's", func(t *testing.T) { distributionsMPIs(t, l, "12", "openmpi/4.1.4-distro", "mpich/4.0.2-distro") })
}

const overUCX = " --mca pml ucx --mca pml_ucx_tls any --mca pml_ucx_devices any"

func distributionsMPIs(t *testing.T, l *Lab, release, openMPIModule, mpichModule string) {
	install(t, l, "openmpi-debian-"+release)
	install(t, l, "mpich-debian-"+release)
	mpiRunsEverywhere(t, l, "hpcsetup", openMPIModule, openMPI)
	mpiRunsEverywhere(t, l, "hpcsetup", mpichModule, hydra)
}

func TestStacksOnDebian13(t *testing.T) {
	l := NewLab(t, 2, "--link-rate", "0")
	t.Run("Intel MPI and MKL", func(t *testing.T) {
		install(t, l, "intel")
		assert.Contains(t, l.Console(t, "node01", "cat /usr/share/modules/modulefiles/intel-mpi/2021.17").Text(), "setenv I_MPI_ROOT {/opt/hpcsetup/intel-mpi/2021.17}")
		// The run time has no header, so the program spells out the handles of MPICH's ABI that it needs.
		header := "#define MPI_COMM_WORLD 0x44000000\n#define MPI_INT 0x4c000405\n#define MPI_SUM 0x58000003\n"
		source := strings.NewReplacer("#include <mpi.h>", header+"#include <mkl.h>", "rank, size, sum;", "rank, size, sum; double x[] = {3, 4};",
			"size, sum);", "size, sum * (int)cblas_dnrm2(2, x, 1));").Replace(helloSource)
		out := compiles(t, l, "head", "intel-mpi mkl", "i.c", source, `gcc -w -std=gnu89 -fpermissive i.c -o i -L$I_MPI_ROOT/lib -l:libmpi.so.12 -lmkl_rt
scp -q i node01:; scp -q i node02:; `+hydra+" -ppn 1 -n 2 ./i")
		assert.Contains(t, out, "node01 is one of 2, sum 5")
		assert.Contains(t, out, "node02 is one of 2, sum 5")
	})
	t.Run("Open MPI 5 with CMake and oneDNN", func(t *testing.T) {
		install(t, l, "openmpi-5")
		mpiRunsEverywhere(t, l, "hpcsetup", "openmpi/5.0.10", openMPI)
		const program = "#include <stdio.h>\n#include <dnnl.h>\nint main(void) { printf(\"%d.%d\", dnnl_version()->major, dnnl_version()->minor); }\n"
		assert.Equal(t, "3.13", compiles(t, l, "head", "onednn cmake", "d.c", program, "cmake -E true; gcc d.c -ldnnl && ./a.out"))
	})
	t.Run("MPICH 5", func(t *testing.T) {
		install(t, l, "mpich-5")
		mpiRunsEverywhere(t, l, "hpcsetup", "mpich/5.0.2", hydra)
	})
	t.Run("the distribution's", func(t *testing.T) { distributionsMPIs(t, l, "13", "openmpi/5.0.7-distro", "mpich/4.2.1-distro") })
}

// Debian repacks both tarballs, so a site's catalog gives their digests, and how to bring them to where upstream's are.
func TestSourceIsBuiltOnceForTheLab(t *testing.T) {
	l := NewLab(t, 3, "--link-rate", "0", "--os", "debian@12")
	catalog := "entries:\n"
	for _, source := range []struct{ name, version, prepare string }{
		{"ucx", "1.13.1", "mv debian.upstream debian; ./autogen.sh"},
		{"openmpi", "4.1.4", "[ -x configure ] || ./autogen.pl --force"},
	} {
		url, digest := debianSource(t, l, source.name)
		catalog += fmt.Sprintf("- {name: %s, version: %s, from: source, url: %q, sha256: %s, tools: [autoconf, automake, libtool, flex, pkg-config, libhwloc-dev, libevent-dev, libpmix-dev], packages: [libnuma1, libpmix2, libhwloc15, libevent-pthreads-2.1-7],\n"+
			"   build: '%s; ./configure --prefix=$prefix \"$@\"; make_and_stage'}\n", source.name, source.version, url, digest, source.prepare)
	}
	Write(t, l.Path("site.yaml"), catalog)
	// The last node joins later.
	l.Nodes = 2
	builds := func(result Result) (titles []string) {
		for _, making := range result.Events[event.Making]() {
			if making.Done && making.Artifact != "packages" {
				titles = append(titles, making.Artifact+" on "+making.Node)
			}
		}
		return titles
	}
	require.Equal(t, []string{"UCX 1.13.1 on head", "Open MPI 4.1.4 on head"}, builds(install(t, l, "source", "catalog: site.yaml")))
	l.Nodes = 3
	assert.Empty(t, install(t, l, "source", "catalog: site.yaml").Events[event.Making](), "nothing is downloaded or built again")
	mpiRunsEverywhere(t, l, "hpcsetup", "openmpi", openMPI+overUCX)
	l.Console(t, "node03", "! command -v gcc").Exits(0)
}

// debianSource returns the upstream tarball of one of the source packages in the lab's mirror.
func debianSource(t *testing.T, l *Lab, name string) (url, digest string) {
	dir := t.TempDir()
	list := Write(t, t.TempDir()+"/sources.list", strings.Replace(l.Console(t, "head", "head -n 1 /etc/apt/sources.list").Text(), "deb ", "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] ", 1))
	apt := []string{"-o", "Dir::Etc::SourceList=" + list, "-o", "Dir::Etc::SourceParts=-", "-o", "Dir::State::Lists=" + dir, "-o", "Dir::Cache=" + dir, "-o", "Acquire::ForceHash=SHA256"}
	Exec(t, "apt-get", append(apt, "update")...).Exits(0)
	for line := range strings.Lines(Exec(t, "apt-get", append(apt, "source", "--print-uris", name)...).Text()) {
		if words := strings.Fields(line); len(words) == 4 && strings.Contains(words[1], ".orig.tar") {
			return strings.Trim(words[0], "'"), strings.TrimPrefix(words[3], "SHA256:")
		}
	}
	require.FailNow(t, "no source package "+name)
	return "", ""
}
