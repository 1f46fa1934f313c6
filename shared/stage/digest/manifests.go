package digest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/escape"
)

const (
	manifestNames = "**/{go.mod,package.json,pyproject.toml,requirements*.txt,Pipfile,Cargo.toml,Gemfile,composer.json,pom.xml,build.gradle,build.gradle.kts,mix.exs,pubspec.yaml,Package.swift,*.csproj}"
	maxManifests  = 8
	maxManifest   = 6_000 // characters
)

// manifests shows the files that declare the repository's dependencies, those nearest its top first.
func (w Writer) manifests(ctx context.Context) string {
	code := w.Sources.About.Code
	found := slices.DeleteFunc(code.Glob(manifestNames), func(e snapshot.Entry) bool { return code.Vendored(e.Path) })
	slices.SortStableFunc(found, func(a, b snapshot.Entry) int { return strings.Count(a.Path, "/") - strings.Count(b.Path, "/") })
	var out strings.Builder
	for _, e := range found[:min(len(found), maxManifests)] {
		// The news is worth telling even if a manifest cannot be read.
		if text, err := code.Text(ctx, e.Path); err == nil {
			fmt.Fprintf(&out, "<manifest path=%q>\n%s\n</manifest>\n\n", e.Path, escape.Cut(strings.TrimSpace(w.Sources.Mask.Mask(text)), maxManifest))
		}
	}
	return out.String()
}
