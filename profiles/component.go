package profiles

import (
	"reflect"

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
	// With adds conda-forge packages to the component's prefix.
	With List `yaml:"with,omitempty,flow"`
	// URL and SHA256 replace the catalog's source tarball, as with a local copy.
	URL    string `yaml:"url,omitempty"`
	SHA256 string `yaml:"sha256,omitempty"`
}

type longForm Component

// UnmarshalYAML reads either form.
func (c *Component) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*c = Component{Use: node.Value}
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

// Components are the keys of a stack's components, each after those it depends on.
var Components = []string{"cuda", "ofed", "mpi", "osu"}

// Component returns the component under one of the keys in Components.
func (s *Stack) Component(key string) *Component {
	return map[string]*Component{"cuda": &s.CUDA, "ofed": &s.OFED, "mpi": &s.MPI, "osu": &s.OSU}[key]
}
