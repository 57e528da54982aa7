package manual

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"
)

func TestTheSchemaTakesThePresetsAndRefusesMistakes(t *testing.T) {
	var parsed jsonschema.Schema
	require.NoError(t, json.Unmarshal([]byte(Schema()), &parsed))
	resolved, err := parsed.Resolve(nil)
	require.NoError(t, err)
	validate := func(text string) error {
		document := map[string]any{}
		require.NoError(t, yaml.Load([]byte(text), &document))
		document["version"], document["nodes"] = 1, map[string]any{"compute": "n[1-2]"}
		return resolved.Validate(document)
	}
	presets, _ := filepath.Glob("../../profiles/presets/*.yaml")
	require.NotEmpty(t, presets)
	for _, file := range presets {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.NoError(t, validate(string(text)), file)
	}
	for _, wrong := range []string{"stack: {cdua: 12.8}", "stack: {mpi: {uses: mpich}}", "stack: {jobs: many}", "manage: {sshd: [no]}"} {
		assert.Error(t, validate(wrong), wrong)
	}
}
