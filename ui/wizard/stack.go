package wizard

import (
	"context"
	"fmt"
	"slices"

	"charm.land/huh/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/resolve"
	"github.com/hpcsetup/hpcsetup/ui/text"
)

// openComponent lists a component's offers. One that does not fit stays in view, with its reason.
func openComponent(key, title string) func(*session) screen {
	return func(s *session) screen {
		offers, current, err := s.offers(key)
		if err != nil {
			return failure(s, err)
		}
		choice := max(current, 0)
		list := offerList(s.width, title, offers, &choice)
		f := newForm(func() { s.choose(key, offers, choice, current) }, list)
		f.detail = func() string {
			if i, some := list.Hovered(); some && text.Fit(offers[i]) != "" {
				return offers[i].Label + ": " + text.Fit(offers[i])
			}
			return ""
		}
		return f
	}
}

// offers also returns the index of the one that the profile now comes to, or -1 if it comes to none.
func (s *session) offers(key string) (offers []resolve.Offer, current int, err error) {
	resolver, err := s.found.resolver()
	if err == nil {
		offers, err = resolver.Offers(key)
	}
	if s.offline { // with no hardware to go by, nothing can be recommended
		for i := range offers {
			offers[i].Recommended, offers[i].Current = false, offers[i].Current && s.Profile.Stack.Component(key).Use != ""
		}
		offers = slices.Insert(offers, 0, resolve.Offer{Label: "Let the nodes decide", Recommended: true, Current: s.Profile.Stack.Component(key).Use == ""})
	}
	return offers, slices.IndexFunc(offers, func(o resolve.Offer) bool { return o.Current }), err
}

// choose keeps the profile's own words, and its other keys, where they already say the same.
func (s *session) choose(key string, offers []resolve.Offer, choice, current int) {
	if component := s.Profile.Stack.Component(key); choice != current || component.Use == "" {
		*component = offers[choice].Choice
	}
}

func offerList(width int, title string, offers []resolve.Offer, choice *int) *huh.Select[int] {
	longest := longestLabel(offers)
	options := make([]huh.Option[int], len(offers))
	for i, offer := range offers {
		size := ""
		if offer.Megabytes > 0 {
			size = text.Bytes(int64(offer.Megabytes) * 1e6)
		} else if offer.Mark != "" {
			size = "?"
		}
		line := fmt.Sprintf("%-*s  %-11s  %-8s  %6s  %s", longest, offer.Label, offer.Choice.From, offer.Mark, size, text.Fit(offer))
		options[i] = huh.NewOption(ansi.Truncate(line, width-6, "…"), i)
	}
	return huh.NewSelect[int]().Title(title).Description(why(offers, width)).Options(options...).Value(choice).Validate(func(i int) error {
		if offers[i].Clash != "" {
			return fmt.Errorf("%s %s", offers[i].Label, offers[i].Clash)
		}
		return nil
	})
}

// why says what the recommendation rests on, above the columns' headings.
func why(offers []resolve.Offer, width int) string {
	reason := "Nothing fits."
	switch first := offers[0]; {
	case !first.Recommended:
	case first.Choice.Use == "":
		reason = "What is left open is chosen for the hardware, when you apply."
	case first.Choice.Use == profiles.None:
		reason = "Recommended: none, since nothing on these nodes calls for it."
	case first.Choice.Use == profiles.Existing:
		reason = "Recommended: what the nodes already have."
	default:
		reason = "Recommended: the first, which fits these nodes and your choices best."
	}
	return ansi.Truncate(reason, width-6, "…") + "\n" + fmt.Sprintf("  %-*s  %-11s  %-8s  %6s", longestLabel(offers), "", "from", "tried", "size")
}

func longestLabel(offers []resolve.Offer) int {
	return len(slices.MaxFunc(offers, func(a, b resolve.Offer) int { return len(a.Label) - len(b.Label) }).Label)
}

func failure(s *session, err error) screen {
	return newWork(s, func(context.Context) error { return err })
}
