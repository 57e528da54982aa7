package resolve

import (
	"cmp"
	"slices"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
)

// helpers are there only for the sake of other components, so an edit to any of those may bring them in.
var helpers = []string{"gcc", "kmods", "driver", "ucx", "osu"}

// optionsFor returns what may be had for a component, the best first.
func (s *search) optionsFor(key string) ([]Part, error) {
	asked := s.asked(key)
	options, err := s.meeting(key, asked)
	pinned, locked := s.Lock.Stack[key]
	if err != nil || !locked || pinned.Asked != request(asked) {
		return options, err
	}
	// What was resolved once stays, until its request is edited or what it depends on no longer suits it.
	asked.Use, asked.From = pinned.Use, pinned.From
	kept, _ := s.meeting(key, asked)
	edited := slices.ContainsFunc(s.keys, func(other string) bool { return s.Lock.Stack[other].Asked != request(s.asked(other)) })
	dependsOnEdit := len(kept) > 0 && slices.ContainsFunc(s.keys[:slices.Index(s.keys, key)], func(other string) bool {
		return s.Lock.Stack[other].Asked != request(s.asked(other))
	})
	switch {
	case len(kept) == 0 || edited && pinned.Use == profiles.None && slices.Contains(helpers, key):
		return options, nil
	case dependsOnEdit || s.Lock.OS != s.release.OS || edited && pinned.Asked == "" && (pinned.Use == profiles.None || slices.Contains(helpers, key)):
		return append(kept[:1], options...), nil
	}
	return kept[:1], nil
}

// meeting returns the parts that meet a request.
func (s *search) meeting(key string, asked profiles.Component) ([]Part, error) {
	existing, found := s.existing(key)
	switch {
	case asked.Use == profiles.None:
		return []Part{{}}, nil
	case found && (asked.Use == "" && key != "ucx" && key != "driver" || asked.Use == profiles.Existing):
		return []Part{existing}, nil
	case asked.Use == profiles.Existing:
		lack := cmp.Or(siteTools[key], key) + " is not on the first node's PATH"
		if key == "driver" {
			lack = "not every node with a GPU has one loaded"
		}
		return nil, s.Profile.Errorf(profiles.Place(key), "it says existing, but %s; choose a version, or none", lack)
	}
	entries, err := s.candidates(key, asked)
	order := s.preference(key)
	slices.SortStableFunc(entries, func(a, b catalog.Entry) int { return order[a.From] - order[b.From] })
	options := make([]Part, len(entries))
	for i, entry := range entries {
		options[i] = Part{Entry: entry}
	}
	if found && asked.Use == "" {
		options = append([]Part{existing}, options...)
	}
	switch {
	case asked.Use != "":
		return options, err
	case key == "kmods" && s.hardware.needs[key]:
		// Only a vendor's OFED has modules of its own.
		return append([]Part{{Sources: map[string][]string{"ofed": {catalog.Distro, profiles.Existing}}}}, options...), err
	case key == "driver" && !s.wanted(key):
		return []Part{{}}, err
	case !s.wanted(key):
		return append([]Part{{}}, options...), err
	case key == "ucx" || key == "osu":
		return append(options, Part{}), err
	}
	return options, err
}

// preference ranks the sources. Hardware gets what is made for it; anything else, what is quickest to install.
func (s *search) preference(key string) map[string]int {
	if key == "driver" && s.hardware.wantsSigned {
		return map[string]int{catalog.Vendor: 1}
	}
	// The benchmarks that come with an MPI need no build.
	if key != "osu" && (s.hardware.hasAdapters || key != "ofed" && (s.hardware.hasGPUs || s.hardware.hasRDMA)) {
		return map[string]int{catalog.Distro: 1, catalog.Conda: 2}
	}
	return map[string]int{catalog.Distro: 1, catalog.Vendor: 2, catalog.Source: 2}
}

// wanted reports whether the hardware calls for a component that the profile leaves out.
func (s *search) wanted(key string) bool {
	switch key {
	case "cuda":
		return s.hardware.hasGPUs
	case "driver":
		return s.hardware.needs[key] && s.asked("cuda").Use != profiles.None
	case "ofed":
		return s.hardware.hasRDMA
	case "ucx":
		mpi, _ := s.meeting("mpi", s.asked("mpi"))
		return s.hardware.hasRDMA && s.asked("ofed").Use != profiles.None && len(mpi) > 0 && mpi[0].present() && !mpi[0].Site
	}
	return key == "mpi" || key == "osu"
}
