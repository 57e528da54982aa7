package resolve

import (
	"path"
	"regexp"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
)

// siteTools names the program that shows that a site has installed a component.
var siteTools = map[string]string{"cuda": "nvcc", "ofed": "ofed_info", "ucx": "ucx_info", "mpi": "mpiexec", "osu": "osu_bw"}

var dottedVersion = regexp.MustCompile(`\d+(\.\d+)+`)

// existing describes a component as the site installed it on the first node.
func (s *search) existing(key string) (Part, bool) {
	if key == "driver" {
		return Part{Entry: catalog.Entry{Component: key, Name: "site", From: profiles.Existing, Title: "the loaded driver", Version: s.hardware.driver}, Site: true}, s.hardware.driver != ""
	}
	if len(s.Nodes) == 0 || s.Nodes[0].Tools[siteTools[key]] == "" {
		return Part{}, false
	}
	node := s.Nodes[0]
	bin := path.Dir(node.Tools[siteTools[key]])
	entry := catalog.Entry{Component: key, Name: "site", From: profiles.Existing, Title: "the site's " + strings.ToUpper(key), Prefix: path.Dir(bin), Note: "in " + bin, Paths: map[string]string{"PATH": bin}}
	entry.Version = map[string]string{"cuda": node.CUDAVersion, "ofed": node.OFEDVersion}[key]
	if key == "mpi" {
		entry.Launcher, entry.Version = "hydra", dottedVersion.FindString(node.MPIBanner)
		if strings.Contains(node.MPIBanner, "Open") {
			entry.Launcher = "openmpi"
		}
	}
	return Part{Entry: entry, Site: true}, true
}
