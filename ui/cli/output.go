package cli

import (
	"fmt"
	"os"

	"github.com/google/renameio/v2"

	"github.com/hpcsetup/hpcsetup/ui/plain"
	"github.com/hpcsetup/hpcsetup/ui/text"
)

func say(format string, args ...any) {
	plain.Print(os.Stderr, text.Faint.Render(fmt.Sprintf(format, args...)))
}

// writeOutput writes to a file, whole or not at all, or without one to standard output.
func writeOutput(file string, text []byte) error {
	if info, err := os.Stat(file); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(file, text, 0o644)
	}
	if file != "" {
		return renameio.WriteFile(file, text, 0o644)
	}
	_, err := os.Stdout.Write(text)
	return err
}
