package hostlist

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestExpand(t *testing.T) {
	for list, want := range map[string]string{
		"gpu[08-10,20]":     "gpu08 gpu09 gpu10 gpu20",
		"n[9-10].ib":        "n9.ib n10.ib",
		"r[1-2]n[1-2]":      "r1n1 r1n2 r2n1 r2n2",
		"a, b  c[1, 3 - 4]": "a b c1 c3 c4",
		"a,a,n[1-2],n2":     "a n1 n2",
		"10.0.0.[1-2],::1":  "10.0.0.1 10.0.0.2 ::1",
	} {
		hosts, err := Expand(list)
		require.NoError(t, err, list)
		assert.Equal(t, want, strings.Join(hosts, " "))
	}
}

func TestExpandRefuses(t *testing.T) {
	for list, cause := range map[string]string{
		"gpu[01-":              "never closed",
		"gpu[9-1]":             "write 1-9",
		"gpu[a-c]":             "not a number",
		"gpu[]":                "not a number",
		"-oProxyCommand":       "not a host name",
		"a;reboot":             "not a host name",
		"n[1-999999999]":       "more than 100000",
		"a[1-999]b[1-999]c[1]": "more than 100000",
	} {
		_, err := Expand(list)
		assert.ErrorContains(t, err, cause, list)
	}
}

func TestFold(t *testing.T) {
	assert.Equal(t, "head,gpu[09-11,20],n[9-10].ib", Fold(strings.Fields("head gpu10 gpu09 gpu20 gpu11 n10.ib n9.ib")))
}

func FuzzFoldIsReadBack(f *testing.F) {
	for _, seed := range []string{"n[1-3],n01,n001,n", "a[098-102]b", "10.0.[1-2].[9-11]", "::1,7"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, list string) {
		if hosts, err := Expand(list); err == nil && len(hosts) < 500 {
			again, err := Expand(Fold(hosts))
			require.NoError(t, err)
			assert.ElementsMatch(t, hosts, again)
		}
	})
}

func TestAnySetIsReadBackFromItsFold(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		var names []string
		for range 1 + random.IntN(40) {
			names = append(names, fmt.Sprintf("r%dn%0*d", random.IntN(2), random.IntN(4), random.IntN(120)))
		}
		slices.Sort(names)
		again, err := Expand(Fold(names))
		require.NoError(t, err)
		require.ElementsMatch(t, slices.Compact(names), again)
	}
}
