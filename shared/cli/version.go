package cli

import "runtime/debug"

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
