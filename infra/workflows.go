package infra

import _ "embed" // for the directives below

// BuildWorkflow is the template of the workflow that runs a build's job. Its delimiters are [[ and ]].
//
//go:embed workflows/build.yml.tmpl
var BuildWorkflow string

// EvolveWorkflow is the template of the workflow that runs a search's job. It uses BuildWorkflow's block "prepare".
//
//go:embed workflows/evolve.yml.tmpl
var EvolveWorkflow string

// ReproduceWorkflow is the template of the workflow that reproduces a run's findings. It also uses the block "prepare".
//
//go:embed workflows/reproduce.yml.tmpl
var ReproduceWorkflow string
