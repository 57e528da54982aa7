package wizard

import (
	"slices"

	"charm.land/huh/v2"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/profiles/resolve"
)

const holdKernel = "kernel"

// openOptions offers what goes with a GPU or a vendor's OFED, at the best version that fits.
func openOptions(s *session) screen {
	stack := &s.Profile.Stack
	var options []huh.Option[string]
	best := map[string]profiles.Component{}
	for _, key := range []string{"cudnn", "nccl"} {
		offers, current, err := s.offers(key)
		if err != nil {
			return failure(s, err)
		}
		chosen := current >= 0 && offers[current].Choice.Use != profiles.None
		if !chosen {
			current = slices.IndexFunc(offers, func(o resolve.Offer) bool { return o.Clash == "" && o.Choice.Use != profiles.None })
		}
		if current >= 0 {
			best[key] = offers[current].Choice
			options = append(options, huh.NewOption(offers[current].Label+" from "+best[key].From, key).Selected(chosen))
		}
	}
	if stack.CUDA.Use == profiles.None && stack.OFED.From != catalog.Vendor && !stack.HoldKernel {
		return nil
	}
	if profiles.On(s.Profile.Manage.Pins) {
		options = append(options, huh.NewOption("Hold the kernel, so that no update leaves it without its modules", holdKernel).Selected(stack.HoldKernel))
	}
	if len(options) == 0 {
		return nil
	}
	var picked []string
	return newForm(func() {
		stack.HoldKernel = slices.Contains(picked, holdKernel)
		for key, choice := range best {
			if component := stack.Component(key); !slices.Contains(picked, key) {
				*component = profiles.Component{}
			} else if component.Use == "" || component.Use == profiles.None {
				*component = choice
			}
		}
	}, huh.NewMultiSelect[string]().Title("Anything else?").Options(options...).Value(&picked).Filterable(false).Height(len(options)+1))
}
