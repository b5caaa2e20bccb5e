// Package schemas holds the JSON Schemas of Ticktree's YAML files.
package schemas

import (
	_ "embed" // for the files below
)

var (
	//go:embed scenario.schema.json
	scenario string
	//go:embed project.schema.json
	project string
)

// Scenario returns the schema of a scenario.
func Scenario() string { return scenario }

// Project returns the schema of the project file, ticktree.yaml.
func Project() string { return project }
