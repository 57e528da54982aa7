// Package record keeps each validation on the workstation, for reports and for later runs to be compared with.
package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/adrg/xdg"
	"github.com/google/renameio/v2"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/hostlist"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

// Version is the newest format of records that this program reads, and the one it writes.
const Version = 1

const fileName = "run.json"

// Run is one validation.
type Run struct {
	Version int       `json:"version"`
	ID      string    `json:"id"`
	Started time.Time `json:"started"`
	Name    string    `json:"name"`
	// Profile is its absolute path, or a preset. Whole is true if the run was of all its nodes.
	Profile    string              `json:"profile"`
	Whole      bool                `json:"whole"`
	Stack      []string            `json:"stack"`
	Thresholds profiles.Thresholds `json:"thresholds"`
	// Machines are in the profile's order.
	Machines []Machine      `json:"machines"`
	Summary  event.Summary  `json:"summary"`
	Pairs    []event.Pair   `json:"pairs"`
	Launches []event.Launch `json:"launches"`
}

// Machine identifies a node.
type Machine struct {
	Name     string `json:"name"`
	Hostname string `json:"hostname"`
	Model    string `json:"model"`
	OS       string `json:"os"`
	Kernel   string `json:"kernel"`
	// Subject is true of one that should have been timed.
	Subject bool `json:"subject"`
}

func dir(parts ...string) string {
	return filepath.Join(append([]string{xdg.StateHome, "hpcsetup", "runs"}, parts...)...)
}

// Save compares the run with the last accepted one of its profile, and keeps it, with a hostfile of the good nodes and one of the bad.
func (r *Run) Save() error {
	if err := os.MkdirAll(dir(), 0o700); err != nil {
		return err
	}
	verdict := r.Summary.Verdict
	verdict.Since = r.since()
	stamp := r.Started.UTC().Format("20060102-150405")
	r.Version, r.ID = Version, stamp
	for n := 2; errors.Is(os.Mkdir(dir(r.ID), 0o700), fs.ErrExist); n++ {
		r.ID = fmt.Sprintf("%s.%d", stamp, n)
	}
	verdict.Run, verdict.Hostfile = r.ID, dir(r.ID, "good.hosts")
	text, err := json.Marshal(r)
	err = errors.Join(err, os.WriteFile(verdict.Hostfile, r.Hostfile(true), 0o600), os.WriteFile(dir(r.ID, "bad.hosts"), r.Hostfile(false), 0o600))
	if err == nil {
		err = renameio.WriteFile(dir(r.ID, fileName), text, 0o600)
	}
	if err == nil && r.Whole && verdict.Accepted == verdict.Of && verdict.MedianMBps > 0 {
		err = renameio.WriteFile(r.acceptedFile(), []byte(r.ID), 0o600)
	}
	if err != nil {
		verdict.Run, verdict.Hostfile = "", ""
	}
	return err
}

// Hostfile lists the nodes that were accepted, or those that were not.
func (r *Run) Hostfile(good bool) (text []byte) {
	for _, m := range r.Machines {
		if m.Subject && (r.Summary.Nodes[m.Name].Status == event.OK) == good {
			text = append(text, m.Hostname+"\n"...)
		}
	}
	return text
}

func (r *Run) acceptedFile() string { return dir(".accepted-" + steps.Digest(r.Profile)[:16]) }

func (r *Run) since() *event.Since {
	id, err := os.ReadFile(r.acceptedFile())
	if err != nil {
		return nil
	}
	last, err := Load(string(id))
	if err != nil || last.Summary.Verdict.Transport != r.Summary.Verdict.Transport {
		return nil
	}
	const kept = 0.95
	var slower []string
	for _, name := range r.Summary.Order {
		now, then := r.Summary.Nodes[name], last.Summary.Nodes[name]
		if now.SendMBps > 0 && now.SendMBps < kept*then.SendMBps || now.RecvMBps > 0 && now.RecvMBps < kept*then.RecvMBps {
			slower = append(slower, name)
		}
	}
	return &event.Since{Run: last.ID, MedianMBps: last.Summary.Verdict.MedianMBps, Slower: hostlist.Fold(slower)}
}

// IDs returns those of the kept runs, the latest first.
func IDs() (ids []string) {
	entries, _ := os.ReadDir(dir()) // no folder, no runs
	for _, entry := range slices.Backward(entries) {
		if _, err := os.Stat(dir(entry.Name(), fileName)); err == nil {
			ids = append(ids, entry.Name())
		}
	}
	return ids
}

// Load reads the run of an id, or a record's file. Without either, it reads the latest.
func Load(idOrFile string) (*Run, error) {
	ids, file := IDs(), idOrFile
	switch _, err := os.Stat(file); {
	case idOrFile == "" && len(ids) > 0:
		file = dir(ids[0], fileName)
	case slices.Contains(ids, idOrFile):
		file = dir(idOrFile, fileName)
	case err != nil && len(ids) == 0:
		return nil, &profiles.Error{Message: "no run has been kept yet; `hpcsetup validate PROFILE` makes one"}
	case err != nil:
		return nil, &profiles.Error{Message: fmt.Sprintf("no run or file is called %q; the latest are %s", idOrFile, strings.Join(ids[:min(5, len(ids))], ", "))}
	}
	text, err := os.ReadFile(file)
	var r Run
	if err == nil {
		err = json.Unmarshal(text, &r)
	}
	switch {
	case r.Version > Version:
		return nil, profiles.TooNew(file, r.Version, Version)
	case err != nil:
		return nil, &profiles.Error{File: file, Message: fmt.Sprintf("it is not the record of a run (%v); give a run's id, or what `report --format json` wrote", err)}
	case r.Version < 1 || r.Summary.Verdict == nil:
		return nil, &profiles.Error{File: file, Message: "it is not the record of a run; give a run's id, or what `report --format json` wrote"}
	}
	for _, m := range r.Machines {
		r.Summary.Order = append(r.Summary.Order, m.Name)
	}
	return &r, nil
}
