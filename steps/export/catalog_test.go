package export

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/syntax"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/profiles/resolve"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/store"
)

var known = sync.OnceValue(func() *catalog.Catalog {
	known, err := catalog.Load()
	if err != nil {
		panic(err)
	}
	return known
})

func offline(t *testing.T, profile *profiles.Profile, arch string) resolve.Resolver {
	t.Helper()
	resolver, err := resolve.Offline(known(), profile, arch)
	require.NoError(t, err)
	return resolver
}

func exportOf(t *testing.T, r resolve.Resolver) Export {
	t.Helper()
	stack, err := r.Resolve()
	require.NoError(t, err)
	cluster := steps.Cluster{Catalog: known(), Profile: r.Profile, Stack: stack, Lock: r.Lock, Locate: store.Locator(known(), "")}
	return Export{Target: cluster.On(r.Nodes[0], steps.Role{IsHead: true}), Image: "base"}
}

var (
	// definitions are our own functions, which shellcheck reads, and in whose awk programs braces are not placeholders.
	definitions = regexp.MustCompile(`(?ms)\w+\(\) \{\n.*?^\}\n`)
	tclValue    = regexp.MustCompile(`(?m)^(setenv \S+) \{(.*)\}$`)
)

// parsed holds the scripts that have been looked at, since most stacks share most of them.
var parsed sync.Map

func parses(t *testing.T, script string) {
	t.Helper()
	if _, seen := parsed.LoadOrStore(steps.Digest(script), true); seen {
		return
	}
	_, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(script), "")
	require.NoError(t, err, script)
	for _, placeholder := range catalog.Placeholder.FindAllString(tclValue.ReplaceAllString(definitions.ReplaceAllString(script, ""), "$1 $2"), -1) {
		require.True(t, strings.HasPrefix(placeholder, "$"), "%s is not filled in:\n%s", placeholder, script)
	}
}

func shellParses(t *testing.T, e Export) {
	t.Helper()
	for _, step := range e.Own() {
		parses(t, step.Want.Check()+step.Want.Apply()+step.Requires)
		if made := step.Made(); made != nil {
			parses(t, made.Build)
		}
	}
	for _, source := range e.Sources() {
		parses(t, source.Script("true"))
	}
}

func TestEveryEntryFitsSomewhereAndItsShellParses(t *testing.T) {
	fits := map[string]bool{}
	for _, system := range known().Systems {
		for arch := range known().Architectures {
			for _, key := range known().Components() {
				for _, e := range offered(t, resolve.Asking(system.ID), arch, key) {
					part, _ := e.Stack.Part(key)
					fits[part.ID()] = true
				}
			}
		}
	}
	for _, os := range []string{"rocky@8.6", "rocky@9.4"} {
		for _, e := range offered(t, resolve.Asking(os), "x86_64", "ofed") {
			part, _ := e.Stack.Part("ofed")
			fits[part.ID()] = true
		}
	}
	for _, entry := range known().Entries {
		assert.True(t, fits[entry.ID()] || entry.Broken != "", entry.ID())
	}
}

// offered takes up each offer for a component, which must resolve to itself, and to sound shell.
func offered(t *testing.T, profile *profiles.Profile, arch, key string) (exports []Export) {
	t.Helper()
	r := offline(t, profile, arch)
	offers, err := r.Offers(key)
	require.NoError(t, err)
	for _, offer := range offers {
		if offer.Clash != "" || offer.Choice.Use == profiles.None {
			continue
		}
		taken := *profile
		if r.Profile = &taken; slices.Contains(profiles.Components, key) {
			*taken.Stack.Component(key) = offer.Choice
		} else {
			taken.Stack.Extras = append(slices.Clip(profile.Stack.Extras), offer.Choice)
		}
		e := exportOf(t, r)
		require.Equal(t, offer.Choice, e.Stack.Choice(key))
		shellParses(t, e)
		exports = append(exports, e)
	}
	return exports
}
