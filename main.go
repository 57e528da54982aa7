// Command hpcsetup installs and validates an HPC stack on a cluster, over SSH.
package main

import (
	"os"

	"github.com/hpcsetup/hpcsetup/ui/cli"
)

// version is set by the release build.
var version string

func main() { os.Exit(cli.Main(version)) }
