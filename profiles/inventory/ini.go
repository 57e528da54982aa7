package inventory

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	section    = regexp.MustCompile(`^\[([\w.-]+)(?::(vars|children))?\]$`)
	assignment = regexp.MustCompile(`(\w+)\s*=\s*("[^"]*"|'[^']*'|\S*)`)
	iniComment = regexp.MustCompile(`^\s*[#;].*|\s[#;][^"']*$`)
)

func parseINI(text string, q Query) ([]Host, error) {
	a, name, kind := newAnsible(), "ungrouped", ""
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(iniComment.ReplaceAllString(line, "")); line == "" {
			continue
		}
		first, vars := strings.Fields(line)[0], map[string]string{}
		if kind == "vars" && line[0] != '[' {
			vars = a.group(name).vars
		}
		for _, match := range assignment.FindAllStringSubmatch(line, -1) {
			if reaching(match[1]) {
				vars[match[1]] = strings.Trim(match[2], `"'`)
			}
		}
		var err error
		switch heading := section.FindStringSubmatch(line); {
		case heading != nil:
			name, kind = heading[1], heading[2]
			a.group(name)
		case line[0] == '[' && strings.HasSuffix(line, "]"):
			err = fmt.Errorf("%s is not a section; write [group], [group:vars] or [group:children]", first)
		case kind == "children":
			a.group(name).children = append(a.group(name).children, first)
		case kind == "":
			err = a.add(name, first, vars)
		}
		if err != nil {
			return nil, onLine(i, err)
		}
	}
	return a.hosts(q.Group)
}
