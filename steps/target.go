package steps

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/profiles/facts"
	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/profiles/resolve"
)

// Target is a node of a cluster, and the stack as it comes out there.
type Target struct {
	Cluster
	Role
	node  facts.Node
	parts []part
	// repositories are the system's, the profile's and every part's.
	repositories []catalog.Repository
}

// Role is a node's place in the profile.
type Role struct {
	Name              string
	IsHead, IsCompute bool
}

// part is a component with its placeholders filled.
type part struct {
	resolve.Part
	// dir holds its bin, and release tells it from the other builds of its product.
	dir, release string
	repositories []catalog.Repository
}

// On places the stack on a node.
func (c Cluster) On(node facts.Node, role Role) Target {
	t := Target{Cluster: c, node: node, Role: role}
	release := catalog.Release{System: c.Stack.System, OS: node.OS}
	known := merged(c.Catalog.Architectures[node.Arch], release.Settings, catalog.Forms("os", release.Version()), kernelForms(node.Kernel.Running),
		map[string]string{"arch": node.Arch, "python_version": release.Python})
	settle := func(own ...map[string]string) map[string]string {
		all := merged(known, merged(own...), c.Profile.Stack.Settings)
		return catalog.Fill(all, all)
	}
	use := func(values map[string]string, names ...string) []catalog.Repository {
		repositories := catalog.Fill(c.Catalog.RepositoriesFor(release, node.Arch, names...), values)
		for i, repository := range repositories {
			repositories[i].URL = c.Catalog.Mirrored(repository.URL)
			if !slices.ContainsFunc(t.repositories, func(r catalog.Repository) bool { return r.URL+r.Enable == repositories[i].URL+repository.Enable }) {
				t.repositories = append(t.repositories, repositories[i])
			}
		}
		return repositories
	}
	use(settle(), slices.Concat(release.Repositories, c.Profile.Stack.Repositories)...)
	for _, resolved := range c.Stack.Parts {
		values := settle(catalog.Forms("version", resolved.Version), resolved.Settings)
		p := part{Part: resolved, dir: catalog.Fill(c.dir(resolved), values), release: c.release(resolved)}
		values["prefix"] = p.dir
		p.Entry, p.repositories = catalog.Fill(p.Entry, values), use(values, p.Repositories...)
		if node.Desktop {
			p.Packages = append(p.Packages, p.DesktopPackages...)
		}
		if node.Switches > 0 {
			p.Packages = append(p.Packages, p.SwitchPackages...)
		}
		t.parts = append(t.parts, p)
		known = merged(known, catalog.Forms(p.Component+".version", p.Version), map[string]string{p.Component: cmp.Or(p.Home, p.dir)})
	}
	return t
}

func merged(all ...map[string]string) map[string]string {
	result := map[string]string{}
	for _, values := range all {
		maps.Copy(result, values)
	}
	return result
}

// release is a component's version, with what else tells one build of it from another.
func (c Cluster) release(p resolve.Part) string {
	mpi, _ := c.Stack.Part("mpi")
	switch ofed, _ := c.Stack.Part("ofed"); {
	case p.From == catalog.Pip:
		return c.Stack.Python
	case p.From == catalog.Source && slices.Contains(p.Needs, "mpi"):
		return p.Version + "-" + mpi.Name + "-" + c.release(mpi)
	case p.From == catalog.Distro && p.Component != "gcc":
		return p.Version + "-" + p.From
	case slices.Contains(p.Needs, "ofed"):
		return cmp.Or(p.Version, ofed.Version)
	}
	return cmp.Or(p.Version, "current")
}

func (c Cluster) dir(p resolve.Part) string {
	if host, within := c.Stack.Part(p.Within); within {
		return c.dir(host)
	}
	if p.Prefix != "" && !strings.Contains(p.Prefix, "*") {
		return p.Prefix
	}
	return path.Join(c.Profile.Prefix(), p.Name, c.release(p))
}

// part returns a component, which is empty if the stack leaves it off.
func (t Target) part(key string) part {
	found, _ := lists.First(t.parts, func(p part) bool { return p.Component == key })
	return found
}

// installs reports whether a component is there, and ours to install.
func (t Target) installs(key string) bool { return t.part(key).Component != "" && !t.part(key).Site }

// guests returns the components that live in another's prefix.
func (t Target) guests(host part) []part {
	return lists.Where(t.parts, func(p part) bool { return p.Within == host.Component })
}

// related returns all that a component is built and loaded with, each after what that in turn uses. A guest counts as its host.
func (t Target) related(p part) []part {
	used := map[string]bool{}
	var visit func(part)
	visit = func(p part) {
		for _, key := range p.Related() {
			if other := t.part(cmp.Or(t.part(key).Within, key)); other.Component != "" && !used[other.Component] {
				used[other.Component] = true
				visit(other)
			}
		}
	}
	visit(p)
	return lists.Where(t.parts, func(other part) bool { return used[other.Component] && other.Component != p.Component })
}
