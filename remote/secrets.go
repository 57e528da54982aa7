package remote

import (
	"context"
	"errors"
	"slices"
	"sync"
)

const (
	maxGuesses = 3
	// maxReused is how many that worked elsewhere are tried on a host. A third failure can lock an account.
	maxReused = 2
)

var (
	errNoTerminal = errors.New("there is no terminal to ask on")
	errGaveUp     = errors.New("it was not given, or was wrong three times")
)

// secrets keeps passwords and passphrases, in memory only. One is shared once it has worked somewhere,
// so that a typing mistake costs one failed login and not one on every node.
type secrets struct {
	ask    func(context.Context, string) (string, error)
	asking sync.Mutex
	all    sync.Map
}

type secret struct {
	// trying is held from when a value is typed until it is known whether it works.
	trying sync.Mutex
	proven []string
	gaveUp bool
}

// attempt is one host's or one file's tries at a secret.
type attempt struct {
	secrets *secrets
	secret  *secret
	tried   []string
	typed   int
	holding bool
}

func (s *secrets) attempt(name string) *attempt {
	entry, _ := s.all.LoadOrStore(name, &secret{})
	return &attempt{secrets: s, secret: entry.(*secret)}
}

// once asks a question whose answer cannot be used again.
func (s *secrets) once(ctx context.Context, question string) (string, error) {
	if s.ask == nil {
		return "", errNoTerminal
	}
	s.asking.Lock()
	defer s.asking.Unlock()
	return s.ask(ctx, question)
}

// next returns a value to try. Calling it again says that the last one was wrong.
func (a *attempt) next(ctx context.Context, question string) (value string, err error) {
	if !a.holding {
		a.secret.trying.Lock()
		for _, proven := range slices.Backward(a.secret.proven) {
			if len(a.tried) < maxReused && !slices.Contains(a.tried, proven) {
				defer a.secret.trying.Unlock()
				a.tried = append(a.tried, proven)
				return proven, nil
			}
		}
		a.holding = true
	}
	if a.secret.gaveUp || a.typed == maxGuesses {
		return "", errGaveUp
	}
	if a.typed++; a.typed > 1 {
		question = "That was refused. " + question
	}
	if value, err = a.secrets.once(ctx, question); err != nil {
		a.secret.gaveUp = !errors.Is(err, errNoTerminal)
		return "", err
	}
	a.tried = append(a.tried, value)
	return value, nil
}

// finish records whether the last value worked.
func (a *attempt) finish(worked bool) {
	if !a.holding {
		return
	}
	a.holding = false
	defer a.secret.trying.Unlock()
	if worked && len(a.tried) > 0 {
		a.secret.proven = append(a.secret.proven, a.tried[len(a.tried)-1])
	} else if a.typed == maxGuesses {
		a.secret.gaveUp = true
	}
}

// find returns the first value that works.
func (s *secrets) find(ctx context.Context, name, question string, works func(string) (bool, error)) (string, error) {
	a := s.attempt(name)
	for {
		value, err := a.next(ctx, question)
		ok := false
		if err == nil {
			ok, err = works(value)
		}
		if ok || err != nil {
			a.finish(ok)
			return value, err
		}
	}
}
