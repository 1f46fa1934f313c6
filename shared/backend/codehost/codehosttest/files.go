package codehosttest

import "strings"

// maxPatch is the size past which a file's patch is left out.
const maxPatch = 256 << 10

type changedFile struct {
	Name      string `json:"filename"`
	Previous  string `json:"previous_filename,omitempty"`
	Status    string `json:"status"`
	Additions int    `json:"additions"`
	Deletions int    `json:"deletions"`
	Patch     string `json:"patch,omitempty"`
}

func (p *pull) span() string { return p.baseTip + "..." + p.head }

// changedFiles lists names and statuses only.
func (r *Repo) changedFiles(p *pull) []changedFile {
	statuses := map[byte]string{'A': "added", 'D': "removed", 'M': "modified", 'R': "renamed", 'T': "changed"}
	var files []changedFile
	for fields := splitNUL(r.must("diff", "-z", "--name-status", "--find-renames", p.span())); len(fields) > 0; fields = fields[2:] {
		file := changedFile{Status: statuses[fields[0][0]]}
		if file.Status == "renamed" {
			file.Previous, fields = fields[1], fields[1:]
		}
		file.Name = fields[1]
		files = append(files, file)
	}
	return files
}

func (r *Repo) listFiles(c call, t *thread) reply {
	files := r.changedFiles(t.Pull)
	files = page(c, files[:min(len(files), r.hub.config.FileLimit)])
	for i, file := range files {
		args := []string{"diff", "--find-renames", t.Pull.span(), "--", file.Name}
		if file.Previous != "" {
			args = append(args, file.Previous)
		}
		diff, err := r.git("", nil, args...)
		r.check(err)
		if _, hunks, isText := strings.Cut(diff, "\n@@"); isText && len(hunks) <= maxPatch {
			files[i].Patch = "@@" + strings.TrimSuffix(hunks, "\n")
			files[i].Additions, files[i].Deletions = strings.Count(hunks, "\n+"), strings.Count(hunks, "\n-")
		}
	}
	return found(files)
}
