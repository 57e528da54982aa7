package profiles

import (
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Any component may be left off, or left as the site installed it.
const (
	None     = "none"
	Existing = "existing"
)

// Component asks for one piece of the stack. Its short form is the value of Use alone.
type Component struct {
	Use  string `yaml:"use"`
	From string `yaml:"from,omitempty"`
	// With adds conda-forge packages to the component's prefix, and Configure adds options to its build.
	With      List `yaml:"with,omitempty,flow"`
	Configure List `yaml:"configure,omitempty,flow"`
	// URL, SHA256 and Git, a tag or a commit, replace the catalog's source.
	URL    string `yaml:"url,omitempty"`
	SHA256 string `yaml:"sha256,omitempty"`
	Git    string `yaml:"git,omitempty"`
	// Path or Module says where an existing MPI or OSU is.
	Path   string `yaml:"path,omitempty"`
	Module List   `yaml:"module,omitempty,flow"`
}

type longForm Component

// UnmarshalYAML reads either form.
func (c *Component) UnmarshalYAML(node *yaml.Node) error {
	if *c = (Component{Use: node.Value}); node.Kind == yaml.ScalarNode {
		return nil
	}
	return node.Decode((*longForm)(c))
}

// MarshalYAML writes the short form where it says everything.
func (c Component) MarshalYAML() (any, error) {
	if reflect.DeepEqual(c, Component{Use: c.Use}) {
		return c.Use, nil
	}
	return longForm(c), nil
}

// Name is that of the product which Use names.
func (c Component) Name() string {
	name, _, _ := strings.Cut(strings.ToLower(c.Use), "@")
	return name
}

// Components are the keys of a stack's components, each after those it depends on. The rest go under extras.
var Components = []string{"gcc", "ofed", "kmods", "driver", "cuda", "cudnn", "nccl", "ucx", "mpi", "osu"}

// Component returns the component under one of the keys in Components, or the extra of that name, or nil.
func (s *Stack) Component(key string) *Component {
	for i := range s.Extras {
		if s.Extras[i].Name() == key {
			return &s.Extras[i]
		}
	}
	return map[string]*Component{
		"gcc": &s.GCC, "cuda": &s.CUDA, "cudnn": &s.CuDNN, "nccl": &s.NCCL, "ofed": &s.OFED, "ucx": &s.UCX, "mpi": &s.MPI, "osu": &s.OSU,
		"kmods": &s.Kmods, "driver": &s.Driver,
	}[key]
}

// Keys returns Components, and the names of the extras.
func (s *Stack) Keys() []string {
	keys := slices.Clone(Components)
	for _, extra := range s.Extras {
		keys = append(keys, extra.Name())
	}
	return keys
}

// Place is the dotted key at which a component stands in a profile.
func Place(key string) string {
	if slices.Contains(Components, key) {
		return "stack." + key
	}
	return "stack.extras"
}

// Script is one of the site's own. Its short form is the value of Run alone.
type Script struct {
	// Run is a file on the workstation. Check, if set, is shell that succeeds while the script's effect holds.
	Run   string `yaml:"run"`
	Check string `yaml:"check,omitempty"`
	// Text is what the file held when the profile was loaded.
	Text string `yaml:"-"`
}

// UnmarshalYAML reads either form.
func (s *Script) UnmarshalYAML(node *yaml.Node) error {
	type longForm Script
	if *s = (Script{Run: node.Value}); node.Kind == yaml.ScalarNode {
		return nil
	}
	return node.Decode((*longForm)(s))
}
