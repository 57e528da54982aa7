package steps

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
)

// condaInstaller turns locked files into a prefix. It has a request of its own, to stay out of that prefix.
var condaInstaller = []string{"micromamba=2.9.0"}

// GitPrefix starts the URL of a repository, which ends in #REVISION.
const GitPrefix = "git+"

// Request is something to ask of conda-forge or pip.
type Request struct {
	From, Arch, Platform, Glibc, Python string
	Specs                               []string
}

// String is the request's key in the lock.
func (r Request) String() string {
	key := fmt.Sprintf("%s for %s, glibc %s", strings.Join(r.Specs, " "), r.Platform, r.Glibc)
	if r.From == catalog.Pip {
		key += ", Python " + r.Python
	}
	return key
}

// Requests returns what must be solved before the node's steps can be made.
func (t Target) Requests() (requests []Request) {
	for _, p := range t.parts {
		if p.Within == "" && (p.From == catalog.Conda || p.From == catalog.Pip) {
			requests = append(requests, t.requestOf(p))
		}
	}
	if slices.ContainsFunc(requests, func(r Request) bool { return r.From == catalog.Conda }) {
		requests = append(requests, t.request(catalog.Conda, condaInstaller))
	}
	return requests
}

func (t Target) requestOf(p part) Request {
	specs := slices.Concat(p.Conda, p.Pip)
	for _, guest := range t.guests(p) {
		specs = append(specs, guest.Conda...)
	}
	for _, other := range t.parts {
		specs = append(specs, other.Adds[p.Component]...)
	}
	return t.request(p.From, specs)
}

func (t Target) request(from string, specs []string) Request {
	platform := t.Catalog.Architectures[t.node.Arch]["conda_platform"]
	return Request{From: from, Arch: t.node.Arch, Platform: platform, Glibc: t.Stack.Glibc, Python: t.Stack.Python, Specs: specs}
}

func (t Target) solved(request Request) []profiles.Download {
	files := slices.Clone(t.Lock.Files[request.String()])
	for i, file := range files {
		files[i].URL = t.Locate(file)
	}
	return files
}

// Files returns all that the catalog says to download for the node, keys included.
func (t Target) Files() (files []catalog.File) {
	for _, p := range t.parts {
		if t.gets(p) {
			files = append(files, p.Downloads()...)
		}
	}
	for _, repository := range t.repositories {
		if repository.Fingerprints == nil {
			for _, key := range repository.Keys {
				files = append(files, catalog.File{URL: key})
			}
		}
	}
	return files
}

// Source returns the tarball of a component that is built, if the stack has one.
func (t Target) Source(key string) (profiles.Download, bool) {
	if files := t.part(key).Downloads(); len(files) > 0 {
		return t.download(files[0]), true
	}
	return profiles.Download{}, false
}

// Origin is a file as the catalog has it. Its URL is its key in the lock, which holds the digest where the catalog has none.
func Origin(file catalog.File) profiles.Download {
	origin := profiles.Download{Name: file.Name(), URL: file.URL, SHA256: file.SHA256}
	if file.Git != "" {
		origin.URL, origin.SHA256 = GitPrefix+file.URL+"#"+file.Git, ""
	}
	return origin
}

func (c Cluster) download(file catalog.File) profiles.Download {
	download := Origin(file)
	if locked := c.Lock.Files[download.URL]; download.SHA256 == "" && len(locked) > 0 {
		download.SHA256, download.Size = locked[0].SHA256, locked[0].Size
	}
	download.URL = c.Locate(download)
	return download
}
