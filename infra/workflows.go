package infra

import _ "embed" // for the directive below

// BuildWorkflow is the template of the workflow that runs a build's job. Its delimiters are [[ and ]].
//
//go:embed workflows/build.yml.tmpl
var BuildWorkflow string
