package standin

import (
	"cmp"
	"fmt"
	"strings"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// Package is a mock-up. Fields are further lines of its control file or spec.
type Package struct {
	Name, Version string
	Fields        string
	Files         Files
}

// Empty returns packages of one version that hold nothing.
func Empty(version string, names ...string) (packages []Package) {
	for _, name := range names {
		packages = append(packages, Package{Name: name, Version: version})
	}
	return packages
}

// Apt adds packages to the flat repository at a place, or with a suite, to its component main, and signs it again.
func (s *Site) Apt(key Key, place, suite string, packages ...Package) {
	dir := Files{}.write(s.t, s.Path(place))
	for _, p := range packages {
		// Real packages' scripts print, and fail if they cannot.
		tree := p.Files.write(s.t, Files{"/DEBIAN/postinst": Stub("echo configured")}.write(s.t, s.t.TempDir()+"/tree"))
		Write(s.t, tree+"/DEBIAN/control", fmt.Sprintf("Package: %s\nVersion: %s\nArchitecture: all\nMaintainer: none\nDescription: stand-in\n%s\n", p.Name, p.Version, p.Fields))
		Exec(s.t, "dpkg-deb", "--root-owner-group", "-Zgzip", "--build", tree, dir).Exits(0)
	}
	release, index, header := ".", ".", "Codename: ./"
	if suite != "" {
		release, index, header = "dists/"+suite, "main/binary-amd64", "Codename: "+suite+"\nComponents: main\nArchitectures: amd64"
	}
	key.sh(s.t, dir, shell.Set("release", release)+shell.Set("index", index)+shell.Set("header", header)+`mkdir -p $release/$index
dpkg-scanpackages --multiversion . >$release/$index/Packages; cd $release; gzip -kf $index/Packages
{
	echo "$header"; echo "Date: $(date -Ru)"; echo SHA256:
	for file in $index/Packages*; do echo " $(sha256sum <$file | cut -c-64) $(wc -c <$file) ${file#./}"; done
} | gpg --clearsign --digest-algo SHA256 >InRelease
touch -d "$(ls . "$OLDPWD" | wc -l) seconds" InRelease`)
}

// RPMs builds packages, whose versions are VERSION-RELEASE, into the folder at a place.
func (s *Site) RPMs(key Key, place, arch string, packages ...Package) {
	work, dir := s.t.TempDir(), Files{}.write(s.t, s.Path(place))
	// One spec for them all is a hundred times quicker than one each.
	spec := "Name: stand-in\nVersion: 0\nRelease: 0\nSummary: stand-in\nLicense: none\n%description\n%install\ncp -a " + work + "/tree/. %{buildroot}\n"
	for _, p := range packages {
		version, release, _ := strings.Cut(p.Version, "-")
		spec += fmt.Sprintf("%%package -n %[1]s\nVersion: %s\nRelease: %s\nSummary: stand-in\nAutoReqProv: no\n%s\n%%description -n %[1]s\n%%files -n %[1]s\n",
			p.Name, version, cmp.Or(release, "1"), p.Fields)
		p.Files.write(s.t, work+"/tree")
		for path := range p.Files {
			spec += path + "\n"
		}
	}
	Write(s.t, work+"/spec", spec)
	key.sh(s.t, work, shell.Line("rpmbuild -bb spec --define '__os_install_post %nil' --target", arch, "--define", "_topdir "+work)+
		shell.Line("rpmsign --addsign RPMS/*/* --define '__gpg /usr/bin/gpg' --define", "_gpg_name "+key.Fingerprint)+shell.Line("cp RPMS/*/*", dir))
}

// Dnf adds packages to the repository at a place.
func (s *Site) Dnf(key Key, place string, packages ...Package) {
	s.RPMs(key, place, "x86_64", packages...)
	Exec(s.t, "createrepo_c", "--general-compress-type=gz", s.Path(place)).Exits(0)
}

// Distribution makes a repository of some packages the only one that a lab's nodes have.
func (s *Site) Distribution(l *Lab, packages ...Package) {
	s.Apt(s.Key, "distribution", "", packages...)
	for _, host := range l.Hosts() {
		l.Console(s.t, host, shell.Line("printf %s >/etc/apt/stand-in.asc", s.Key.Public)+
			"echo 'deb [signed-by=/etc/apt/stand-in.asc] "+s.URL+"distribution ./' >/etc/apt/sources.list").Exits(0)
	}
}

// Gated is a package whose preinst or postinst script says that it has begun, in /run/NAME.begun, and then waits for /run/NAME.go.
func Gated(name, when string) Package {
	script := fmt.Sprintf("touch /run/%[1]s.begun; until [ -e /run/%[1]s.go ]; do sleep 0.1; done", name)
	return Package{Name: name, Version: "1", Files: Files{"/DEBIAN/" + when: Stub(script)}}
}
