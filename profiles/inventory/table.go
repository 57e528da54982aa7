package inventory

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// headings are the usual ones, the surest first.
var headings = []string{"hostname", "hostnames", "nodename", "host", "hosts", "node", "nodes", "fqdn", "server", "name"}

var (
	notInHeading = regexp.MustCompile(`[^\pL\pN]+`)
	footer       = regexp.MustCompile(`(?i)^(grand |sub)?(total|sum|count)s?\b`)
)

func plain(heading string) string { return strings.ToLower(notInHeading.ReplaceAllString(heading, "")) }

// parseTable reads the column under a heading, which may stand below a title. found is false if there is no such heading.
func parseTable(text, column string) (hosts []Host, found bool, err error) {
	wanted := headings
	if column != "" {
		wanted = []string{plain(column)}
	}
	for _, heading := range wanted {
		for _, comma := range ",;\t|" {
			rows := csv.NewReader(strings.NewReader(text))
			rows.Comma, rows.FieldsPerRecord, rows.LazyQuotes, rows.TrimLeadingSpace = comma, -1, true, comma != '\t'
			if at, width := findHeading(rows, heading); at >= 0 {
				hosts, err := readColumn(rows, at, width, heading)
				return hosts, true, err
			}
		}
	}
	if column != "" {
		return nil, false, fmt.Errorf("none of its first rows has the heading %q", column)
	}
	return nil, false, nil
}

func findHeading(rows *csv.Reader, heading string) (at, width int) {
	const mostAbove = 20
	for i := range mostAbove {
		row, _ := rows.Read()
		at := slices.IndexFunc(row, func(cell string) bool { return plain(cell) == heading && !strings.HasPrefix(cell, "#") })
		// Further down a plain list, such a word is a node's name.
		if at >= 0 && (i == 0 || len(row) > 1) {
			return at, len(row)
		}
	}
	return -1, 0
}

func readColumn(rows *csv.Reader, at, width int, heading string) (hosts []Host, err error) {
	var b budget
	for {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return hosts, nil
		} else if err != nil {
			return nil, err
		}
		line, _ := rows.FieldPos(0)
		first := strings.TrimSpace(strings.Join(row, " "))
		if first == "" || strings.HasPrefix(first, "#") || footer.MatchString(first) && width > 1 && !digits.MatchString(strings.Fields(first)[0]) {
			continue
		}
		cell := ""
		if at < len(row) {
			cell = strings.TrimSpace(row[at])
		}
		names, err := b.expand(cell)
		switch {
		case plain(cell) == heading: // it is repeated on each page
		case len(row) < width && len(row) == 1 || len(row) > width && strings.Join(row[width:], "") != "":
			return nil, onLine(line-1, fmt.Errorf("it does not have the table's %d columns; remove it if it is no node", width))
		case err != nil:
			return nil, onLine(line-1, err)
		case len(names) == 0 || len(names) > 1 && !strings.Contains(cell, "["):
			return nil, onLine(line-1, fmt.Errorf("%q under %q is not one name or range; correct it, or remove the row", cell, heading))
		default:
			hosts = append(hosts, named(names)...)
		}
	}
}
