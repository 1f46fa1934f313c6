package git

import "testing"

func TestNormalise(t *testing.T) {
	for want, remotes := range map[string][]string{
		"github.com/owner/name": {
			"https://github.com/Owner/Name.git", "http://www.github.com/owner/name/", "git@github.com:Owner/name.git",
			"github.com:/owner/name", "ssh://git@GitHub.com:22/owner/name.git/", "ssh://git@ssh.github.com:443/owner/name",
			"git://github.com/owner/name", "https://user:p@ss/w%rd@github.com/owner/name", "https://github.com/owner/name?token=abc",
		},
		"gitlab.example/group/sub/name": {"git@gitlab.example:group/sub/name.git", "https://gitlab.example:8443/group/sub/name"},
		"[::1]/name":                    {"ssh://git@[::1]:2222/name.git", "http://[::1]/name"},
		"":                              {"", "/srv/name.git", "../name", "./a:b", "file:///srv/name", `C:\code\name`, "ext::helper name"},
	} {
		for _, remote := range remotes {
			if got := normalise(remote); got != want {
				t.Errorf("normalise(%q) = %q, want %q", remote, got, want)
			}
		}
	}
}
