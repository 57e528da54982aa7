// Command manpages writes a release's man pages and shell completions into a folder.
package main

import (
	"errors"
	"log"
	"os"

	"github.com/spf13/cobra/doc"

	"github.com/hpcsetup/hpcsetup/ui/cli"
)

func main() {
	root, dir := cli.Root(""), os.Args[1]
	root.DisableAutoGenTag = true
	if err := errors.Join(
		os.MkdirAll(dir+"/man", 0o755), os.MkdirAll(dir+"/completions", 0o755),
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "hpcsetup"}, dir+"/man"),
		root.GenBashCompletionFileV2(dir+"/completions/hpcsetup", true),
		root.GenZshCompletionFile(dir+"/completions/_hpcsetup"),
		root.GenFishCompletionFile(dir+"/completions/hpcsetup.fish", true),
	); err != nil {
		log.Fatal(err)
	}
}
