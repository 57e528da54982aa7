package profiles

import (
	"embed"
	"fmt"
	"slices"
	"strings"
)

//go:embed presets/*.yaml
var presets embed.FS

// PresetPrefix marks a preset where a profile is expected.
const PresetPrefix = "preset:"

// Presets returns the names of the ready-made stacks.
func Presets() (names []string) {
	files, _ := presets.ReadDir("presets")
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file.Name(), ".yaml"))
	}
	return names
}

// PresetSummary is a preset's first line.
func PresetSummary(name string) string {
	text, _ := presets.ReadFile("presets/" + name + ".yaml")
	line, _, _ := strings.Cut(string(text), "\n")
	return strings.TrimPrefix(line, "# ")
}

// preset returns a profile that has no nodes yet.
func preset(name string) (*Profile, error) {
	if !slices.Contains(Presets(), name) {
		return nil, fmt.Errorf("%q is not a preset; did you mean %s? `hpcsetup catalog presets` lists them", name, Nearest(name, Presets()))
	}
	p := &Profile{Version: Version}
	text, _ := presets.ReadFile("presets/" + name + ".yaml")
	return p, Decode(PresetPrefix+name, text, p)
}
