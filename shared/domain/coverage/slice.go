package coverage

import "slices"

// Slice is files that belong together and fit in the opening of one conversation.
type Slice struct {
	Parts []Part `json:"parts"`
	// Related are files outside the slice that it imports, or that import it.
	Related []string `json:"related,omitempty"`
}

// Part is what a slice shows of one file: some lines of it, or how it changed.
type Part struct {
	Read
	Change Change `json:"change,omitempty"`
	// MovedFrom is the file's earlier path, when Change is Moved.
	MovedFrom string `json:"moved_from,omitempty"`
	// Bytes is about how much the part adds to the opening.
	Bytes int `json:"bytes"`
}

// Change says which kind of change a part shows. It is empty for a part that shows plain source.
type Change string

// The kinds of change.
const (
	Edited  Change = "edited"
	Deleted Change = "deleted"
	Moved   Change = "moved" // with its content unchanged
)

// Bytes is about how much the slice adds to the opening.
func (s Slice) Bytes() (total int) {
	for _, p := range s.Parts {
		total += p.Bytes
	}
	return total
}

// Paths lists the files of the slice.
func (s Slice) Paths() []string {
	paths := make([]string, len(s.Parts))
	for i, p := range s.Parts {
		paths[i] = p.Path
	}
	return slices.Compact(paths)
}

// Reads is what showing the slice covers.
func (s Slice) Reads() (reads []Read) {
	for _, p := range s.Parts {
		if reads = append(reads, p.Read); p.Change == Moved {
			reads = append(reads, Read{Path: p.MovedFrom})
		}
	}
	return reads
}

// SmallFile is the size up to which an edited file is shown whole beside its diff, and how much of a deleted one is shown.
const SmallFile = 12 << 10
