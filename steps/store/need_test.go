package store

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFabricManagerAndTheDriverAreBroughtToOneVersion(t *testing.T) {
	lockstep := []string{"nvidia-open", "nvidia-fabricmanager"}
	driver, manager := Package{Name: "nvidia-open", Version: "580.105.08-1"}, Package{Name: "nvidia-fabricmanager", Version: "580.95.05-1"}
	both := Solution{Packages: []Package{driver, manager, {Name: "dkms", Version: "3.0-1"}}}
	assert.Equal(t, []string{"nvidia-open=580.95.05-*"}, both.outOfStep(lockstep, map[string]string{}))
	assert.Empty(t, Solution{Packages: []Package{driver}}.outOfStep(lockstep, map[string]string{}))
	assert.Equal(t, []string{"nvidia-fabricmanager=580.82.07-*"},
		Solution{Packages: []Package{manager}}.outOfStep(lockstep, map[string]string{"nvidia-open": "580.82.07-1"}), "a driver that is locked leads")
}
