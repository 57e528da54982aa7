package steps

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// Cache is where nodes keep artifacts and their inputs. Only root can write there.
const Cache = "/var/cache/hpcsetup"

// Artifact is a file that is made once and spread to the nodes that need it.
type Artifact struct {
	// Key is the digest of its inputs, and its name.
	Key, Title string
	Files      []profiles.Download
	// Build runs unprivileged, finds Files in ./inputs, and writes the artifact to descriptor 3.
	Build string
	// Tools are the packages, and Needs the steps, that the node which makes it must have first.
	Tools, Needs []string
}

// newArtifact names an artifact by its files and whatever else decides its bytes.
// Our own shell is left out, so that a new hpcsetup does not reinstall every cluster.
func newArtifact(a Artifact, inputs ...string) *Artifact {
	inputs = slices.Clone(inputs)
	for _, file := range a.Files {
		inputs = append(inputs, file.SHA256)
	}
	a.Key = Digest(inputs...)[:32]
	return &a
}

// Path is where a node holds the artifact.
func (a *Artifact) Path() string { return Cache + "/artifacts/" + a.Key }

// Size is that of the files to download, where they are known.
func (a *Artifact) Size() (bytes int64) {
	for _, file := range a.Files {
		bytes += file.Size
	}
	return bytes
}

// PackageFiles is the artifact that offers packages to a node with no route out.
func PackageFiles(system catalog.System, files []profiles.Download) *Artifact {
	return newArtifact(Artifact{Title: stepPackages, Files: files, Build: functions(system.Manager) + "pack_packages inputs\n"})
}

// artifact returns the packed prefix or packages of a component from conda-forge, pip or source.
func (t Target) artifact(p part) *Artifact {
	sets := t.Stack.Packages
	a := Artifact{
		Title: p.Label(), Tools: slices.Concat(sets["unpacking"], sets["archives"], p.Tools), Needs: []string{stepBuildTools},
		Build: functions("build") + shell.Set("prefix", p.dir),
	}
	switch p.From {
	case catalog.Conda:
		a.Files = slices.Concat(t.solved(t.request(catalog.Conda, condaInstaller)), t.solved(t.requestOf(p)))
		programs := strings.Join(p.Programs, " ")
		a.Build += shell.Line("build_conda", append([]string{programs}, fileNames(a.Files)...)...) + p.Build + "\npack_tree\n"
		return newArtifact(a, p.dir, programs, p.Build)
	case catalog.Pip:
		a.Files, a.Needs = t.solved(t.requestOf(p)), append(a.Needs, p.Component+" packages")
		a.Build += shell.Line("build_venv", p.Pip...) + "pack_tree\n"
		return newArtifact(a, t.Platform(t.node), p.dir)
	}
	for _, file := range p.Downloads() {
		a.Files = append(a.Files, t.download(file))
	}
	a.Tools, a.Needs = slices.Concat(a.Tools, sets["compilers"]), append(a.Needs, p.Component+" packages")
	inputs := slices.Concat([]string{t.Platform(t.node), p.dir, p.Build}, p.Configure)
	var homes []string
	for _, other := range t.related(p) {
		a.Tools, a.Needs = append(a.Tools, other.Dev...), append(a.Needs, stepsOf(other)...)
		inputs = slices.Concat(inputs, []string{other.ID(), other.dir}, other.Configure)
		if home := other.home(); home != "/usr" {
			homes = append(homes, home)
		}
	}
	recipe, pack := p.Build, "pack_staged\n"
	if recipe == "" {
		recipe = "./configure --prefix=\"$prefix\" \"$@\"\nmake_and_stage\n"
	}
	if len(p.Builds) > 0 {
		pack = functions(t.Stack.Manager) + "cd\npack_packages \"$staged\"\n"
	}
	a.Build += exports(t.related(p)...) + shell.Line("open_source", append([]string{a.Files[0].Name, strconv.Itoa(t.Profile.Stack.Jobs)}, homes...)...) +
		shell.Line("set --", p.Configure...) + strings.TrimSpace(recipe) + "\n" + pack
	return newArtifact(a, inputs...)
}

func fileNames(files []profiles.Download) []string {
	return lists.Collect(files, func(file profiles.Download) string { return file.Name })
}
