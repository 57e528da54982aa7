package profiles

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const wide = sample + `ssh: {user: ops, jump: [a, "b:22"]}
proxy: {url: "http://me@proxy:3128", except: [.example.org]}
sshd: {root_login: no, max_startups: "10:30:60", settings: {Banner: none}}
fabric: {rate: 200gbit}
`

// refusedOrKept holds any text to this: it is refused with a place, or it means the same once saved.
func refusedOrKept(t *testing.T, text string) {
	p, err := loadText(t, text)
	if err != nil {
		require.ErrorAs(t, err, new(*Error), text)
		return
	}
	require.NoError(t, p.Save(p.File))
	again, err := Load(p.File)
	require.NoError(t, err, text)
	assert.Equal(t, p.Hosts(), again.Hosts(), text)
	assert.Equal(t, fmt.Sprint(p.Stack, p.SSHD, p.SSH, p.Proxy), fmt.Sprint(again.Stack, again.SSHD, again.SSH, again.Proxy), text)
}

func TestAnyDamagedProfileIsRefusedOrKept(t *testing.T) {
	random, pieces := rand.New(rand.NewPCG(1, 2)), strings.Split(`: | |	|-|#|[|]|{|}|"|'|&a |*a|,|0|~|é|`+"\n", "|")
	for range 600 {
		at := random.IntN(len(wide))
		refusedOrKept(t, wide[:at]+pieces[random.IntN(len(pieces))]+wide[min(len(wide), at+random.IntN(3)):])
	}
}

func FuzzProfile(f *testing.F) {
	f.Add(wide)
	f.Fuzz(refusedOrKept)
}

func FuzzRateIsReadBack(f *testing.F) {
	for _, seed := range []string{"200gbit", "2.5 Gbit/s", "100mbit", "0"} {
		f.Add(seed)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		f.Add(fmt.Sprintf("%d.%d%cbit", random.IntN(1000), random.IntN(10), "kmgt"[random.IntN(4)]))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if rate, err := ParseRate(text); err == nil && rate >= 1e6 && rate < 9e12 {
			again, err := ParseRate(rate.String())
			require.NoError(t, err, rate.String())
			assert.InEpsilon(t, float64(rate), float64(again), 0.001)
		}
	})
}

func TestAnAliasBombIsRefused(t *testing.T) {
	list := "&w [" + strings.Repeat("x, ", 3000) + "x]"
	_, err := loadText(t, strings.Replace(sample, "stack:\n", "stack:\n  extras: [&e {use: a, with: "+list+"}"+strings.Repeat(", *e", 3000)+"]\n", 1))
	assert.ErrorContains(t, err, "aliases expand")
}

func TestNodesComeFromAFileHoweverItWasSaved(t *testing.T) {
	const list = "Hostname,Rack\r\ngpu01,Källare\r\ngpu02,A\r\n"
	for _, text := range []string{list, "\ufeff" + list, strings.ReplaceAll(list, "ä", "\xe4"), "\xff\xfe" + strings.Join(strings.Split(strings.ReplaceAll(list, "ä", "a"), ""), "\x00") + "\x00"} {
		file := filepath.Join(t.TempDir(), "nodes.csv")
		require.NoError(t, writeFile(file, []byte(text)))
		p, err := loadText(t, strings.Replace(sample, "compute: gpu[01-02]", "from: "+file, 1))
		require.NoError(t, err)
		assert.Equal(t, []string{"head01", "gpu01", "gpu02"}, p.Hosts())
	}
}
