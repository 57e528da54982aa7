package profiles

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/adrg/xdg"
	"github.com/google/renameio/v2"
	"go.yaml.in/yaml/v4"
)

// SavedFile is where the profile of that name is kept.
func SavedFile(name string) string {
	return filepath.Join(xdg.ConfigHome, "hpcsetup", "profiles", name+".yaml")
}

// Saved returns the names of the saved profiles.
func Saved() []string {
	entries, _ := os.ReadDir(filepath.Dir(SavedFile(""))) // no folder, no profiles
	var names []string
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".yaml"); ok {
			names = append(names, name)
		}
	}
	return names
}

// Load reads and checks the profile at a path, or else the one saved under that name. A preset has no nodes, and no file.
func Load(pathOrName string) (*Profile, error) {
	if name, ok := strings.CutPrefix(pathOrName, PresetPrefix); ok {
		p, err := preset(name)
		if err != nil {
			return nil, &Error{Message: err.Error()}
		}
		p.Preset = name
		return p, nil
	}
	for _, file := range []string{pathOrName, SavedFile(pathOrName)} {
		if info, err := os.Stat(file); err == nil && !info.IsDir() {
			return load(file)
		}
	}
	remedy := "give a profile's path, or run hpcsetup to make one"
	if saved := Saved(); len(saved) > 0 {
		remedy = "saved profiles: " + strings.Join(saved, ", ")
	}
	return nil, &Error{Message: fmt.Sprintf("no profile file or saved profile is called %q; %s", pathOrName, remedy)}
}

func load(file string) (p *Profile, err error) {
	text, err := ReadFile(file)
	if err != nil {
		return nil, err
	}
	p = &Profile{File: file}
	if p.source, err = decodeTree(file, text, p); err != nil {
		return nil, err
	}
	if own := p; own.Preset != "" {
		if p, err = preset(own.Preset); err != nil {
			return nil, own.Errorf("preset", "%v", err)
		}
		p.File, p.source = own.File, own.source
		if err := p.source.Decode(p); err != nil {
			return nil, err
		}
	}
	for _, key := range []string{"version", "nodes", "stack"} {
		if _, value := entry(p.source, key); value == nil && (key != "stack" || p.Preset == "") {
			return nil, &Error{File: file, Line: 1, Column: 1, Message: fmt.Sprintf("the key %q is missing; a profile needs version, nodes and stack", key)}
		}
	}
	for _, path := range p.localPaths() {
		*path = LocalPath(filepath.Dir(file), *path)
	}
	if err := p.Nodes.Read(); err != nil {
		return nil, p.Errorf("nodes.from", "%v", err)
	}
	if err := p.Check(); err != nil {
		return nil, err
	}
	return p, cmp.Or(p.readScripts("pre", p.Stack.Pre), p.readScripts("post", p.Stack.Post))
}

// readScripts takes the carriage returns and the byte order mark that a shell would choke on off each.
func (p *Profile) readScripts(key string, scripts []Script) error {
	for i, script := range scripts {
		text, err := ReadFile(script.Run)
		if err != nil {
			return p.Errorf("stack."+key, "%v; correct the path", err)
		}
		if bytes.IndexByte(text, 0) >= 0 {
			return p.Errorf("stack."+key, "%s is not a script in UTF-8; save it as that", script.Run)
		}
		scripts[i].Text = strings.ReplaceAll(strings.TrimPrefix(string(text), "\ufeff"), "\r\n", "\n")
	}
	return nil
}

// LocalPath makes a path that was written in a folder absolute. A URL, or nothing, stays as it is.
func LocalPath(folder, path string) string {
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		return filepath.Join(xdg.Home, rest)
	}
	if path == "" || filepath.IsAbs(path) || strings.Contains(path, "://") {
		return path
	}
	absolute, _ := filepath.Abs(filepath.Join(folder, path)) // fails only without a working directory, and opening the file says so
	return absolute
}

// Handle is the shortest thing that Load finds the profile by.
func (p *Profile) Handle() string {
	if p.File == "" && p.Preset != "" {
		return PresetPrefix + p.Preset
	}
	if name := strings.TrimSuffix(filepath.Base(p.File), ".yaml"); p.File == SavedFile(name) {
		return name
	}
	return p.File
}

// localPaths returns the values that may name a file on the workstation.
func (p *Profile) localPaths() []*string {
	paths := []*string{&p.SSH.Config, &p.Nodes.From, &p.Catalog, &p.Stack.Downloads}
	for _, key := range p.Stack.Keys() {
		paths = append(paths, &p.Stack.Component(key).URL)
	}
	for _, scripts := range [][]Script{p.Stack.Pre, p.Stack.Post} {
		for i := range scripts {
			paths = append(paths, &scripts[i].Run)
		}
	}
	return paths
}

// Text is the profile as it would be saved in file, with the comments that it was loaded with.
func (p *Profile) Text(file string) ([]byte, error) {
	portable := *p
	portable.Preset = ""
	portable.Stack.Extras, portable.Stack.Pre, portable.Stack.Post = slices.Clone(p.Stack.Extras), slices.Clone(p.Stack.Pre), slices.Clone(p.Stack.Post)
	for _, path := range portable.localPaths() {
		if relative, err := filepath.Rel(LocalPath(".", filepath.Dir(file)), *path); err == nil && filepath.IsLocal(relative) {
			*path = "./" + relative
		}
	}
	var root yaml.Node
	if err := root.Encode(portable); err != nil {
		return nil, err
	}
	keepComments(&root, p.source)
	return dump(&root)
}

// Save writes the profile to file.
func (p *Profile) Save(file string) error {
	text, err := p.Text(file)
	if err == nil {
		err = writeFile(file, text)
	}
	if err == nil {
		p.File = file
	}
	return err
}

func keepComments(to, from *yaml.Node) {
	if from == nil {
		return
	}
	to.HeadComment, to.LineComment, to.FootComment = from.HeadComment, from.LineComment, from.FootComment
	if to.Kind != from.Kind || to.Kind == yaml.ScalarNode {
		return
	}
	to.Style = from.Style
	for i, child := range to.Content {
		if to.Kind == yaml.SequenceNode && i < len(from.Content) {
			keepComments(child, from.Content[i])
		} else if to.Kind == yaml.MappingNode && i%2 == 0 {
			key, value := entry(from, child.Value)
			keepComments(child, key)
			keepComments(to.Content[i+1], value)
		}
	}
}

func dump(value any) ([]byte, error) { return yaml.Dump(value, yaml.WithLineWidth(-1)) }

func writeFile(file string, text []byte) error {
	if old, _ := os.ReadFile(file); bytes.Equal(old, text) {
		return nil
	}
	if target, err := filepath.EvalSymlinks(file); err == nil {
		file = target
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(file, text, 0o644)
}
