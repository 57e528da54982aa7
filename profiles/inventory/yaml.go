package inventory

import (
	"errors"
	"fmt"
	"iter"

	"go.yaml.in/yaml/v4"
)

// yamlInventory counts what it has visited, since aliases can multiply a small file.
type yamlInventory struct {
	*ansible
	visited int
}

const mostVisits = 2_000_000

func parseYAML(text string, q Query) ([]Host, error) {
	var document yaml.Node
	if err := yaml.Load([]byte(text), &document); err != nil {
		return nil, fmt.Errorf("%w; check the indentation, which takes spaces and no tabs", err)
	}
	y := &yamlInventory{ansible: newAnsible()}
	for _, root := range document.Content {
		if _, err := y.readGroups(root, 0); err != nil {
			return nil, err
		}
	}
	if y.visited > mostVisits {
		return nil, errors.New("its aliases expand to too many values; write it with fewer")
	}
	return y.hosts(q.Group)
}

// pairs follows aliases and merges.
func (y *yamlInventory) pairs(node *yaml.Node, depth int) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if node.Kind == yaml.AliasNode {
			node = node.Alias
		}
		if depth > 50 {
			y.visited = mostVisits + 1
		}
		for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content) && y.visited <= mostVisits; i += 2 {
			if y.visited++; node.Content[i].Value != "<<" {
				if !yield(node.Content[i], node.Content[i+1]) {
					return
				}
				continue
			}
			for key, value := range y.pairs(node.Content[i+1], depth+1) {
				if !yield(key, value) {
					return
				}
			}
		}
	}
}

func (y *yamlInventory) readGroups(groups *yaml.Node, depth int) (names []string, err error) {
	if err := requireMapping(groups, "groups"); err != nil {
		return nil, err
	}
	for name, body := range y.pairs(groups, depth) {
		if err := y.readGroup(name.Value, body, depth); err != nil {
			return nil, err
		}
		names = append(names, name.Value)
	}
	return names, nil
}

func (y *yamlInventory) readGroup(name string, body *yaml.Node, depth int) error {
	g := y.group(name)
	for key, value := range y.pairs(body, depth) {
		if err := requireMapping(value, key.Value); err != nil {
			return err
		}
		switch key.Value {
		case "vars":
			y.readVars(value, g.vars)
		case "children":
			children, err := y.readGroups(value, depth+1)
			if g.children = append(g.children, children...); err != nil {
				return err
			}
		case "hosts":
			for host, vars := range y.pairs(value, depth) {
				if err := y.add(name, host.Value, y.readVars(vars, map[string]string{})); err != nil {
					return onLine(host.Line-1, err)
				}
			}
		default:
			return onLine(key.Line-1, fmt.Errorf("a group has hosts, children and vars, and no %q", key.Value))
		}
	}
	return requireMapping(body, name)
}

func (y *yamlInventory) readVars(node *yaml.Node, into map[string]string) map[string]string {
	for key, value := range y.pairs(node, 0) {
		if value.Kind == yaml.AliasNode {
			value = value.Alias
		}
		if reaching(key.Value) {
			into[key.Value] = value.Value
		}
	}
	return into
}

func requireMapping(node *yaml.Node, what string) error {
	if node.Kind == yaml.MappingNode || node.Kind == yaml.AliasNode || node.ShortTag() == "!!null" {
		return nil
	}
	return onLine(node.Line-1, fmt.Errorf("in an Ansible inventory, %s takes lines that each end in a colon", what))
}
