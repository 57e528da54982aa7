package validate

import (
	"cmp"
	"errors"
	"regexp"
)

// The rungs of the ladder, in the order in which they are climbed.
const (
	rungNames     = "names"
	rungLogin     = "login"
	rungPath      = "PATH"
	rungReach     = "reach"
	rungInterface = "interface"
	rungPort      = "port"
	rungMemlock   = "memlock"
	rungRanks     = "two ranks"
	rungData      = "data"
	rungAll       = "all nodes"
)

// fault is a broken rung, with its remedy. Its words name no partner, so that nodes with one fault share one line.
type fault struct {
	rung, words string
	// inbound is how it reads for the receiver of a pair, if that is different.
	inbound string
}

func (f *fault) Error() string { return f.rung + ": " + f.words }

// seenBy returns the fault as it reads for the node that a doubt is about.
func (f *fault) seenBy(d doubt) *fault {
	if d.sender != anyone {
		return f
	}
	return &fault{rung: f.rung, words: cmp.Or(f.inbound, f.words)}
}

const openFirewall = "let the cluster's addresses reach TCP ports 1024-65535, as `hpcsetup apply` does"

// symptoms tell from a failed launch which rung gave way, where the checks before it could not see that.
var symptoms = []struct {
	pattern      *regexp.Regexp
	rung, remedy string
}{
	{regexp.MustCompile(`(?i)exactly two proc|not on |at least two proc`), rungRanks, "use the mpiexec of the MPI that osu_bw was built with, and names that lead to one host each"},
	{regexp.MustCompile(`(?i)command not found|: not found|no such file|shared librar`), rungPath, "install the MPI at one path on every node, where a login with no terminal finds it"},
	{regexp.MustCompile(`(?i)permission denied \(|host key verification`), rungLogin, "give the user a key and known hosts for every node"},
	{regexp.MustCompile(`(?i)could not resolve|unable to get host address`), rungNames, "name every node in /etc/hosts or DNS"},
	{regexp.MustCompile(`(?i)firewall|connection refused|no route to host|(unable|failed) to connect|is unreachable|unable to reach each other`), rungReach, openFirewall},
}

func diagnose(err error) *fault {
	if known, ok := errors.AsType[*fault](err); ok {
		return known
	}
	switch {
	case errors.Is(err, errCorrupt):
		return &fault{rung: rungData, words: err.Error()}
	case errors.Is(err, errDetour):
		return &fault{rung: rungInterface, words: err.Error()}
	}
	for _, symptom := range symptoms {
		if symptom.pattern.MatchString(err.Error()) {
			return &fault{rung: symptom.rung, words: err.Error() + "; " + symptom.remedy}
		}
	}
	return &fault{rung: rungRanks, words: err.Error() + "; `hpcsetup report --format md` has all that it printed"}
}
