package shell

import (
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/shell"
)

func TestValuesStayText(t *testing.T) {
	for _, value := range []string{"", "it's", "$(echo x) `echo y`", "a\nb", "* ~ \\", "-n"} {
		out, err := exec.CommandContext(t.Context(), "sh", "-c", Set("v", value)+Line(`printf '%s|%s' "$v"`, value)).Output()
		require.NoError(t, err)
		assert.Equal(t, value+"|"+value, string(out))
	}
}

func TestTextCannotDriveATerminal(t *testing.T) {
	assert.Equal(t, "red\tok", Text("\x1b]0;title\a\x1b[31mred\x1b[0m\r\t\u202eok\u009b"))
}

func staysOneWord(t *testing.T, value string) {
	if !utf8.ValidString(value) || strings.ContainsAny(value, "\x00\r") { // which the parser refuses or drops
		return
	}
	words, err := shell.Fields(Quote(value), func(string) string { return "expanded" })
	require.NoError(t, err)
	assert.Equal(t, []string{value}, words)
	assert.NotRegexp(t, `[\x00-\x08\x0a-\x1f\x7f-\x9f]`, Text(value))
}

func TestAnyValueStaysOneWord(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune("a '\"\\$`!*?~#;&|<>(){}[]\n\t\x1bé")
	for range 3000 {
		value := make([]rune, random.IntN(12))
		for i := range value {
			value[i] = alphabet[random.IntN(len(alphabet))]
		}
		staysOneWord(t, string(value))
	}
}

func FuzzQuote(f *testing.F) {
	f.Add("it's $(x)")
	f.Fuzz(staysOneWord)
}
