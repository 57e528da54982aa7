// Package report writes a kept validation for people and for programs.
package report

import (
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"io"
	"strconv"
	"strings"

	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/record"
	"github.com/hpcsetup/hpcsetup/ui/text"
)

// Formats holds a writer for each.
var Formats = map[string]func(io.Writer, *record.Run) error{
	"html": writeHTML, "md": writeMarkdown, "json": writeJSON, "csv": writeCSV, "junit": writeJUnit, "hostfile": writeHostfile,
}

// node is a row of any report.
type node struct {
	record.Machine
	event.Result
}

// Finding is all that is said against the node.
func (n node) Finding() string {
	return strings.TrimPrefix(strings.Join(append([]string{text.Reason(n.Result)}, n.Warnings...), "; "), "; ")
}

// nodesOf returns the nodes that were or should have been timed, suspects first.
func nodesOf(run *record.Run) (nodes []node) {
	machines := map[string]record.Machine{}
	for _, machine := range run.Machines {
		machines[machine.Name] = machine
	}
	for _, name := range text.Ranked(run.Summary) {
		nodes = append(nodes, node{machines[name], run.Summary.Nodes[name]})
	}
	return nodes
}

func writeJSON(w io.Writer, run *record.Run) error { return json.NewEncoder(w).Encode(run) }

func writeHostfile(w io.Writer, run *record.Run) error {
	_, err := w.Write(run.Hostfile(true))
	return err
}

func writeCSV(w io.Writer, run *record.Run) error {
	figure := func(value float64) string {
		if value == 0 {
			return ""
		}
		return strconv.FormatFloat(value, 'f', 2, 64)
	}
	rows := [][]string{{"node", "status", "send_mbps", "recv_mbps", "latency_us", "finding", "model", "os", "kernel"}}
	for _, n := range nodesOf(run) {
		row := []string{n.Name, string(n.Status), figure(n.SendMBps), figure(n.RecvMBps), figure(n.LatencyUs), n.Finding(), n.Model, n.OS, n.Kernel}
		for i, cell := range row {
			// A spreadsheet would run it as a formula.
			if strings.IndexAny(strings.TrimSpace(cell), "=+-@") == 0 {
				row[i] = "'" + cell
			}
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// writeJUnit makes a failure of a node that was not tested, since a skipped case would let a pipeline pass.
func writeJUnit(w io.Writer, run *record.Run) error {
	type failure struct {
		Type    event.Status `xml:"type,attr"`
		Message string       `xml:"message,attr"`
	}
	type testCase struct {
		Name    string   `xml:"name,attr"`
		Class   string   `xml:"classname,attr"`
		Failure *failure `xml:"failure"`
		Output  string   `xml:"system-out"`
	}
	suite := struct {
		XMLName   xml.Name   `xml:"testsuite"`
		Name      string     `xml:"name,attr"`
		Tests     int        `xml:"tests,attr"`
		Failures  int        `xml:"failures,attr"`
		Errors    int        `xml:"errors,attr"`
		Seconds   float64    `xml:"time,attr"`
		Timestamp string     `xml:"timestamp,attr"`
		Cases     []testCase `xml:"testcase"`
	}{Name: run.Name, Seconds: run.Summary.Seconds, Timestamp: run.Started.UTC().Format("2006-01-02T15:04:05")}
	for _, n := range nodesOf(run) {
		c := testCase{Name: n.Name, Class: "fabric", Output: strings.TrimSpace("sends " + text.Figure(n.SendMBps) + " MB/s, receives " + text.Figure(n.RecvMBps) + " MB/s\n" + n.Finding())}
		if n.Status != event.OK {
			c.Failure, suite.Failures = &failure{n.Status, n.Finding()}, suite.Failures+1
		}
		suite.Cases, suite.Tests = append(suite.Cases, c), suite.Tests+1
	}
	document, err := xml.MarshalIndent(suite, "", "  ")
	if err == nil {
		_, err = io.WriteString(w, xml.Header+string(document)+"\n")
	}
	return err
}
