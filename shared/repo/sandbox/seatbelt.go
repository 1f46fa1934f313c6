package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// seatbelt confines commands on macOS, with sandbox-exec. macOS has one loopback interface for all programs, so a
// command without the network cannot use loopback either.
type seatbelt struct {
	host     host
	checkout string
}

const seatbeltRules = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-sem ipc-posix-shm)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
`

const seatbeltNetwork = `(allow system-socket)
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration"))
`

func (seatbelt) seenAt(v view) string { return v.root }

// wrap passes paths as parameters, so that no path can change the profile's meaning. Later rules win.
func (s seatbelt) wrap(v view, argv []string) []string {
	profile, params := seatbeltRules, []string{"/usr/bin/sandbox-exec"}
	rule := func(action string, paths ...string) {
		for _, name := range paths {
			if resolved, err := filepath.EvalSymlinks(name); err == nil && filepath.IsAbs(name) {
				param := fmt.Sprint("P", len(params))
				params = append(params, "-D", param+"="+resolved)
				profile += fmt.Sprintf("(%s (subpath (param %q)))\n", action, param)
			}
		}
	}
	rule("allow file-read*", strings.Fields(`/usr /bin /sbin /System/Library /System/Cryptexes /System/Volumes/Preboot/Cryptexes
		/Library/Apple /Library/Developer /Library/Frameworks /Applications/Xcode.app /opt/homebrew /opt/local /nix/store
		/var/db/timezone /var/db/dyld /var/select /etc/localtime /etc/ssl /etc/hosts /etc/resolv.conf`)...)
	rule("deny file-read*", "/usr/local/var", "/opt/homebrew/var") // the data of Homebrew's services
	private := []string{s.host.home(), s.host.getenv("SATURDAY_HOME"), s.checkout, os.TempDir()}
	rule("deny file-read*", private...)
	rule("allow file-read*", slices.DeleteFunc(slices.Concat(s.host.toolchains(), v.readable), func(dir string) bool { return exposes(dir, private) })...)
	if v.base != "" {
		rule("allow file-read*", filepath.Join(v.base, downloads))
	}
	rule("allow file-read* file-write*", v.root)
	if v.network {
		profile += seatbeltNetwork
	}
	return slices.Concat(params, []string{"-p", profile, "/usr/bin/env"}, argv)
}
