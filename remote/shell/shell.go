// Package shell is the one way that values enter shell scripts, and that a node's output becomes text.
package shell

import (
	"bytes"
	"compress/gzip"
	"io"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"al.essio.dev/pkg/shellescape"
)

// Line returns a command whose arguments are all quoted. The command itself is trusted text.
func Line(command string, args ...string) string {
	return strings.TrimSuffix(command+" "+shellescape.QuoteCommand(args), " ") + "\n"
}

// Set returns an assignment to a shell variable.
func Set(name, value string) string { return name + "=" + Quote(value) + "\n" }

// Quote returns value as one word.
func Quote(value string) string { return shellescape.Quote(value) }

// Bare returns a script of ours without its comments and empty lines.
func Bare(script string) string {
	var bare strings.Builder
	for line := range strings.Lines(script) {
		if code := strings.TrimSpace(line); code != "" && !strings.HasPrefix(code, "# ") {
			bare.WriteString(line)
		}
	}
	return bare.String()
}

// Long is the size from which a text is worth packing.
const Long = 8 << 10

// A packer takes a megabyte, and a thousand nodes may want one at once.
var packer = struct {
	sync.Mutex
	*gzip.Writer
}{Writer: gzip.NewWriter(nil)}

// Gzip packs a text.
func Gzip(text string) []byte {
	packer.Lock()
	defer packer.Unlock()
	var packed bytes.Buffer
	packer.Reset(&packed)
	_, _ = io.WriteString(packer.Writer, text) // to memory
	packer.Close()
	return packed.Bytes()
}

var escapeSequence = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*(\a|\x1b\\)?)`)

// Text makes one line of untrusted output safe to show on a terminal.
func Text(line string) string {
	if !strings.ContainsFunc(line, func(r rune) bool { return r < ' ' || r > '~' }) {
		return line
	}
	return strings.Map(func(r rune) rune {
		if r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, escapeSequence.ReplaceAllString(line, ""))
}
