package steps

import (
	"fmt"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
)

// condaInstaller turns locked files into a prefix. It has a request of its own, to stay out of that prefix.
var condaInstaller = []string{"micromamba=2.9.0"}

// condaPlatforms maps the architectures that hpcsetup supports to conda-forge's names for them.
var condaPlatforms = map[string]string{"x86_64": "linux-64", "aarch64": "linux-aarch64"}

// CondaRequest is something to ask of conda-forge.
type CondaRequest struct {
	Arch, Platform, Glibc string
	Specs                 []string
}

// String is the request's key in the lock.
func (r CondaRequest) String() string {
	return fmt.Sprintf("%s for %s, glibc %s", strings.Join(r.Specs, " "), r.Platform, r.Glibc)
}

// CondaRequests returns what must be solved for nodes of an architecture.
func (c Cluster) CondaRequests(arch string) []CondaRequest {
	var requests []CondaRequest
	for _, key := range profiles.Components {
		if part := c.Stack.Parts[key]; part.From == catalog.Conda && part.Within == "" {
			requests = append(requests, c.condaRequest(arch, part.Conda))
		}
	}
	if len(requests) == 0 {
		return nil
	}
	return append(requests, c.condaRequest(arch, condaInstaller))
}

func (c Cluster) condaRequest(arch string, specs []string) CondaRequest {
	return CondaRequest{Arch: arch, Platform: condaPlatforms[arch], Glibc: c.Stack.System.Glibc, Specs: specs}
}
