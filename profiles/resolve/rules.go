package resolve

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
)

// Offer is a choice for a component. Clash says why it cannot be had, if so.
type Offer struct {
	Label, Note string
	Choice      profiles.Component
	Clash       string
	// Current marks the one that the profile comes to as it stands.
	Recommended, Current bool
}

// Offers lists the choices for a component, given those that come before it: the recommended one, then the rest that fit.
func (r Resolver) Offers(key string) ([]Offer, error) {
	before := slices.Index(profiles.Components, key)
	stack, err := r.resolve(profiles.Components[:before])
	if err != nil {
		return nil, err
	}
	var offers []Offer
	if part, found := r.existing(key); found {
		offers = append(offers, Offer{Label: "Keep " + part.Label(), Note: "in " + part.Site, Choice: profiles.Component{Use: profiles.Existing}})
	}
	for _, entry := range r.Catalog.Of(key) {
		if fitsSystem(entry, stack) {
			offers = append(offers, Offer{
				Label: entry.Label(), Note: entry.Note, Clash: r.clash(stack, entry),
				Choice: profiles.Component{Use: entry.Use(), From: entry.From},
			})
		}
	}
	offers = append(offers, Offer{Label: "None", Choice: profiles.Component{Use: profiles.None}})
	_ = r.add(&stack, key, profiles.Component{}) // where nothing fits, None is recommended
	best := request(stack.Choice(key))
	current, err := r.resolve(profiles.Components[:before+1])
	for i := range offers {
		offers[i].Recommended = request(offers[i].Choice) == best
		offers[i].Current = err == nil && request(offers[i].Choice) == request(current.Choice(key))
	}
	slices.SortStableFunc(offers, func(a, b Offer) int { return a.rank() - b.rank() })
	return offers, nil
}

func (o Offer) rank() int {
	switch {
	case o.Recommended:
		return 0
	case o.Clash == "":
		return 1
	}
	return 2
}

// clash says why an entry does not fit the stack so far, as words that follow its label. It is empty if the entry fits.
func (r Resolver) clash(stack Stack, entry catalog.Entry) string {
	mpi, hasMPI := stack.Parts["mpi"]
	switch {
	case !fitsSystem(entry, stack):
		return fmt.Sprintf("from %s is for %s, not %s", entry.From, strings.Join(entry.OS, " or "), stack.OS)
	case entry.From == catalog.Conda && !r.Conda && len(r.Lock.Conda) == 0:
		return "needs micromamba on this workstation"
	case entry.Component == "osu" && !hasMPI:
		return "needs an MPI"
	case entry.Within != "" && (!mpi.Answers(entry.Within) || mpi.From != entry.From):
		return fmt.Sprintf("from %s comes only with %s, not with %s", entry.From, entry.Within, mpi.Label())
	}
	has := map[string]string{"gcc": stack.System.GCC, "glibc": stack.System.Glibc}
	for _, name := range slices.Sorted(maps.Keys(entry.Requires)) {
		if !catalog.Satisfies(has[name], entry.Requires[name]) {
			return fmt.Sprintf("needs %s %s, and %s has %s", name, entry.Requires[name], stack.System.Title, has[name])
		}
	}
	return ""
}

func fitsSystem(entry catalog.Entry, stack Stack) bool {
	return len(entry.OS) == 0 || slices.ContainsFunc(entry.OS, func(os string) bool { return catalog.Covers(os, stack.OS) })
}

// nearestFit names the entry that fits and stands closest to the refused one in the catalog, preferring the same product.
func (r Resolver) nearestFit(stack Stack, key string, refused catalog.Entry) string {
	entries := r.Catalog.Of(key)
	origin := slices.IndexFunc(entries, func(e catalog.Entry) bool { return e.Use() == refused.Use() && e.From == refused.From })
	nearest, least := "", 0
	for i, entry := range entries {
		distance := max(i-origin, origin-i)
		if entry.Name != refused.Name {
			distance += len(entries)
		}
		if r.clash(stack, entry) == "" && (nearest == "" || distance < least) {
			nearest, least = entry.Use()+" from "+entry.From, distance
		}
	}
	return nearest
}
