package remote

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ConfiguredHosts lists the names that an ssh_config, by default the operator's own, spells out. It is only for suggestions.
func ConfiguredHosts(config string) (hosts []string) {
	own := filepath.Join(localUser().HomeDir, ".ssh")
	files := []string{cmp.Or(config, filepath.Join(own, "config"))}
	for i := 0; i < min(len(files), 100); i++ {
		text, _ := os.ReadFile(files[i])
		for line := range strings.Lines(string(text)) {
			line, _, _ = strings.Cut(line, "#")
			words := strings.Fields(strings.NewReplacer("=", " ", `"`, "").Replace(line))
			for _, word := range words[min(1, len(words)):] {
				if strings.EqualFold(words[0], "host") && !strings.ContainsAny(word, "*?!") && !slices.Contains(hosts, word) {
					hosts = append(hosts, word)
				} else if strings.EqualFold(words[0], "include") {
					if word = strings.Replace(word, "~", localUser().HomeDir, 1); !filepath.IsAbs(word) {
						word = filepath.Join(own, word)
					}
					included, _ := filepath.Glob(word)
					files = append(files, included...)
				}
			}
		}
	}
	return hosts
}
