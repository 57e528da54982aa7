// Package site finds the MPI that a site installed, and builds OSU for it in a user's own space.
package site

import (
	"context"
	_ "embed"
	"encoding/base64"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/facts"
	"github.com/hpcsetup/hpcsetup/remote/shell"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/session"
)

//go:embed site.sh
var functions string

// MPI is the site's, as one node has it.
type MPI struct {
	on                    session.Session
	mpiexec, banner, home string
	osuBw                 string
	env                   map[string]string
}

// Find looks where the stack says, or else on a login's PATH and in the usual places.
func Find(ctx context.Context, on session.Session, stack profiles.Stack) (*MPI, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	args := slices.Concat([]string{strings.TrimSuffix(stack.MPI.Path, "/"), strings.TrimSuffix(stack.OSU.Path, "/")}, stack.MPI.Module, stack.OSU.Module)
	marks, err := on.Ask(ctx, shell.Line("bash -lc", functions+shell.Line("find_site", args...)))
	if err != nil {
		return nil, err
	}
	m := &MPI{on: on, mpiexec: marks.First("mpiexec"), banner: marks.First("banner"), home: marks.First("home"), osuBw: marks.First("osu"), env: map[string]string{}}
	for _, variable := range marks["env"] {
		if name, value, _ := strings.Cut(variable, "="); profiles.CheckWord(name) == nil {
			m.env[name] = value
		}
	}
	return m, nil
}

// Tell adds what was found to a node's facts.
func (m *MPI) Tell(node *facts.Node) {
	node.Tools["mpiexec"], node.Tools["osu_bw"], node.MPIBanner, node.MPIEnv = m.mpiexec, m.osuBw, m.banner, m.env
}

// dir is named after all that a build depends on.
func (m *MPI) dir(source profiles.Download, options []string) string {
	return path.Join(m.home, ".cache/hpcsetup/osu-"+steps.Digest(append([]string{m.mpiexec, m.banner, source.Name, source.SHA256}, options...)...)[:12])
}

const programs = "osu_barrier osu_latency osu_bw"

// Provide builds OSU unless an earlier run has, and returns the function that gives it to a node whose home lacks it.
// fetch returns the path of a verified tarball.
func (m *MPI) Provide(ctx context.Context, source profiles.Download, options []string, fetch func() (string, error)) (func(session.Session) error, error) {
	dir := m.dir(source, options)
	has := shell.Line("test -x", dir+"/osu_bw")
	if _, err := m.on.Output(ctx, has); err != nil {
		if err := m.build(ctx, dir, options, fetch); err != nil {
			return nil, fmt.Errorf("there is no osu_bw for %s, and it could not be built: %w", m.mpiexec, err)
		}
	}
	m.osuBw = dir + "/osu_bw"
	packed, err := m.on.Output(ctx, "tar -cz -C "+shell.Quote(dir)+" "+programs+" | base64")
	// Nodes that share a home race to fill it, so each file appears whole, and osu_bw last.
	unpack := shell.Set("dir", dir) + `mkdir -p "$dir"; new=$(mktemp -d "$dir/new.XXXXXX"); cd "$new"
printf %s ` + shell.Quote(packed) + " | base64 -d | tar -xz\nmv " + programs + ` ..; rmdir "$new"`
	return func(to session.Session) error {
		if _, err := to.Output(ctx, has); err == nil {
			return nil
		}
		_, err := to.Output(ctx, unpack)
		return err
	}, err
}

func (m *MPI) build(ctx context.Context, dir string, options []string, fetch func() (string, error)) error {
	file, err := fetch()
	if err != nil {
		return err
	}
	tarball, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	args := []string{}
	for _, name := range slices.Sorted(maps.Keys(m.env)) {
		args = append(args, name+"="+m.env[name])
	}
	args = append(args, "bash", "-c", functions+shell.Line("build_osu", append([]string{m.mpiexec, dir}, options...)...))
	_, err = m.on.Output(ctx, "printf %s "+base64.StdEncoding.EncodeToString(tarball)+" | base64 -d | "+strings.TrimSpace(shell.Line("env", args...))+" 3<&0 </dev/null")
	return err
}
