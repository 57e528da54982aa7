package engine

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/adrg/xdg"
	"github.com/google/renameio/v2"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/steps"
)

// absence is a reboot that has been ordered. It is on disk, so that a run that starts meanwhile waits and does not call the node dead.
type absence struct {
	BootID string    `json:"boot_id"`
	Since  time.Time `json:"since"`
}

func (r *Run) absenceFile(n *node) string {
	return filepath.Join(xdg.StateHome, "hpcsetup", "rebooting", steps.Digest(profiles.LocalPath(".", r.profile.LockFile()))[:16]+"-"+n.name+".json")
}

// noteAbsence with nil ends one.
func (r *Run) noteAbsence(n *node, away *absence) error {
	file := r.absenceFile(n)
	if away == nil {
		return os.RemoveAll(file)
	}
	text, err := json.Marshal(away)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(file), 0o700)
	}
	if err != nil {
		return err
	}
	return renameio.WriteFile(file, text, 0o600)
}

func (r *Run) absent(n *node) (away absence, found bool) {
	text, err := os.ReadFile(r.absenceFile(n))
	return away, err == nil && json.Unmarshal(text, &away) == nil
}
