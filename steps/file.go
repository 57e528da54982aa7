package steps

import (
	"encoding/base64"
	"strings"

	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// Content is text with its digest, worked out once however many nodes want it.
type Content struct {
	text, digest, blockDigest string
	// word is shell for the text.
	word string
}

const blockBegin, blockEnd = "# BEGIN hpcsetup: edits from here to END are overwritten", "# END hpcsetup"

func lines(all ...string) Content {
	text := strings.Join(all, "\n") + "\n"
	return Content{text, Digest(text), Digest(blockBegin + "\n" + text + blockEnd + "\n"), word(text)}
}

// word packs a long text. Lists of all nodes go to all nodes, so their bytes grow with the square of the cluster.
func word(text string) string {
	if len(text) <= shell.Long {
		return shell.Quote(text)
	}
	return `"$(unpack ` + base64.StdEncoding.EncodeToString(shell.Gzip(text)) + `)$newline"`
}

// after ends a command with the text.
func (c Content) after(command string) string {
	return strings.TrimSuffix(command, "\n") + " " + c.word + "\n"
}

// File is a file that hpcsetup owns.
type File struct {
	Path string
	Content
}

// Check implements Want.
func (f File) Check() string { return shell.Line("check_file", f.Path, f.digest) }

// Apply implements Want.
func (f File) Apply() string {
	return shell.Line("remember_file", f.Path) + f.after(shell.Line("put_file", f.Path, "644"))
}

// Block is a run of marked lines in a file of the site's. A new one goes last, or First where the first match wins.
type Block struct {
	Path  string
	First bool
	Content
}

// Check implements Want.
func (b Block) Check() string { return shell.Line("check_block", b.Path, b.blockDigest) }

// Apply implements Want.
func (b Block) Apply() string { return shell.Line("remember_file", b.Path) + b.put() }

func (b Block) put() string {
	place := "last"
	if b.First {
		place = "first"
	}
	return b.after(shell.Line("put_block", b.Path, place))
}
