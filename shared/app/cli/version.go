package cli

import (
	"runtime/debug"

	"github.com/spf13/cobra"
)

func (p *program) version() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the release of this program",
		Args:  takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			return printResult(p, struct {
				Version string `json:"version"`
			}{version(p.Version)}, "saturday version %s", version(p.Version))
		},
	}
}

// version is the release that was stamped in, else what Go recorded when it built the program.
func version(stamped string) string {
	if stamped != "" {
		return stamped
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
