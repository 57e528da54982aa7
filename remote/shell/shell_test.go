package shell

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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
