package resolve

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/profiles/facts"
)

// siteTools names the program that shows that a site has installed a component.
var siteTools = map[string]string{"cuda": "nvcc", "ofed": "ofed_info", "ucx": "ucx_info", "mpi": "mpiexec", "osu": "osu_bw"}

var (
	dottedVersion = regexp.MustCompile(`\d+(\.\d+)+`)
	hydraProduct  = regexp.MustCompile(`MVAPICH2?|MPICH|Intel\(R\) MPI`)
)

// existing describes a component as the site installed it on the first node.
func (s *search) existing(key string) (Part, bool) {
	if key == "driver" {
		return Part{Component: key, Name: "site", From: profiles.Existing, Title: "the loaded driver", Version: s.hardware.driver, Site: true}, s.hardware.driver != ""
	}
	if len(s.Nodes) == 0 {
		return Part{}, false
	}
	// The site's MPI may have been found on another node than the head.
	searched := max(0, slices.IndexFunc(s.Nodes, func(n facts.Node) bool { return n.MPIEnv != nil && (key == "mpi" || key == "osu") }))
	return found(s.Nodes[searched], key)
}

func found(node facts.Node, key string) (Part, bool) {
	program := node.Tools[siteTools[key]]
	if program == "" {
		return Part{}, false
	}
	bin := path.Dir(program)
	entry := catalog.Entry{Component: key, Name: "site", From: profiles.Existing, Title: "the site's " + strings.ToUpper(key), Prefix: path.Dir(bin), Note: "in " + bin, Paths: map[string]string{"PATH": bin}}
	entry.Version = map[string]string{"cuda": node.CUDAVersion, "ofed": node.OFEDVersion}[key]
	if key == "mpi" {
		entry.Launcher, entry.Version, entry.Env = "hydra", dottedVersion.FindString(node.MPIBanner), node.MPIEnv
		if strings.Contains(node.MPIBanner, "Open") {
			entry.Launcher, entry.Title = "openmpi", "the site's Open MPI"
		} else if product := hydraProduct.FindString(node.MPIBanner); product != "" {
			entry.Title = "the site's " + product
		}
	}
	return Part{Entry: entry, Site: true, Program: program}, true
}

// AsFound is the stack of a cluster that is only to be timed, whatever system it runs: the MPI that was found on a node,
// and the OSU that was found with it, or else the one to build.
func (r Resolver) AsFound(node facts.Node) (Stack, error) {
	mpi, _ := found(node, "mpi")
	osu, has := found(node, "osu")
	if asked := r.asked("osu"); !has {
		if asked.Use == profiles.Existing || asked.Use == profiles.None {
			return Stack{}, r.Profile.Errorf("stack.osu", "no osu_bw was found for %s; give its path or module, or leave osu out to have it built", mpi.Program)
		}
		asked.From = catalog.Source
		entries, err := r.candidates("osu", asked)
		if err != nil {
			return Stack{}, err
		}
		osu = Part{Entry: entries[0]}
	}
	return Stack{OS: node.OS, Parts: []Part{mpi, osu}}, nil
}
