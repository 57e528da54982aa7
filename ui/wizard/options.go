package wizard

import (
	"cmp"
	"slices"
	"strings"

	"charm.land/huh/v2"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/profiles/resolve"
)

const holdKernel = "kernel"

// part is some of a form's fields, and what takes their answers.
type part struct {
	fields []huh.Field
	done   func()
}

// openOptions asks what is left, where anything is.
func openOptions(s *session) screen {
	benchmarks, err := s.benchmarks()
	extras, failed := s.extras()
	if err := cmp.Or(err, failed); err != nil {
		return failure(s, err)
	}
	if benchmarks.fields == nil && extras.fields == nil {
		return nil
	}
	return newForm(func() {
		for _, p := range []part{benchmarks, extras} {
			if p.fields != nil {
				p.done()
			}
		}
	}, slices.Concat(extras.fields, benchmarks.fields)...)
}

// benchmarks asks only where they have to be built.
func (s *session) benchmarks() (part, error) {
	offers, current, err := s.offers("osu")
	if err != nil {
		return part{}, err
	}
	offers = slices.DeleteFunc(offers, func(o resolve.Offer) bool { return o.Clash != "" })
	if offers[max(current, 0)].Choice.From != catalog.Source && (current <= 0 || len(offers) == 1) {
		if current < 0 {
			s.Profile.Stack.OSU = profiles.Component{}
		}
		return part{}, nil
	}
	choice := max(current, 0)
	return part{[]huh.Field{
		offerList(s.width, "Which OSU benchmarks?", offers, &choice).Height(min(len(offers), 4) + 3),
		input("Their tarball", "download it; or the path or URL of a copy", &s.answers.osuCopy, profiles.Optional(func(location string) error {
			if strings.Contains(location, "://") {
				return nil
			}
			return checkLocalFile(location)
		})),
	}, func() {
		s.choose("osu", offers, choice, current)
		if location := strings.TrimSpace(s.answers.osuCopy); offers[choice].Choice.From == catalog.Source {
			osu := &s.Profile.Stack.OSU
			osu.Use, osu.URL = cmp.Or(osu.Use, offers[choice].Choice.Use), profiles.LocalPath(".", location)
		}
	}}, nil
}

// extras offers what goes with a GPU or a vendor's OFED, at the best version that fits.
func (s *session) extras() (part, error) {
	stack := &s.Profile.Stack
	var options []huh.Option[string]
	best := map[string]profiles.Component{}
	for _, key := range []string{"cudnn", "nccl"} {
		offers, current, err := s.offers(key)
		if err != nil {
			return part{}, err
		}
		some := func(o resolve.Offer) bool { return o.Clash == "" && o.Choice.From != "" }
		chosen := current >= 0 && some(offers[current])
		if !chosen {
			current = slices.IndexFunc(offers, some)
		}
		if current >= 0 {
			best[key] = offers[current].Choice
			options = append(options, huh.NewOption(offers[current].Label+" from "+best[key].From, key).Selected(chosen))
		}
	}
	if stack.CUDA.Use == profiles.None && stack.OFED.From != catalog.Vendor && !stack.HoldKernel {
		return part{}, nil
	}
	if profiles.On(s.Profile.Manage.Pins) {
		options = append(options, huh.NewOption("Hold the kernel, so that no update leaves it without its modules", holdKernel).Selected(stack.HoldKernel))
	}
	if len(options) == 0 {
		return part{}, nil
	}
	var picked []string
	field := huh.NewMultiSelect[string]().Title("Anything else?").Options(options...).Value(&picked).Filterable(false).Height(len(options) + 1)
	return part{[]huh.Field{field}, func() {
		stack.HoldKernel = slices.Contains(picked, holdKernel)
		for key, choice := range best {
			if component := stack.Component(key); !slices.Contains(picked, key) {
				*component = profiles.Component{}
			} else if component.Use == "" || component.Use == profiles.None {
				*component = choice
			}
		}
	}}, nil
}
