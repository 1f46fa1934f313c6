package research

import (
	"context"
	"fmt"

	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/llm/repotools"
	"github.com/saturday/saturday/shared/safety/escape"
)

// writeSlice shows every part of a slice. Coverage rests on this: what a part says is shown must be shown, uncut.
func (r Researcher) writeSlice(ctx context.Context, out *document, a Assignment) error {
	out.WriteString("# Your part\n\n")
	for _, part := range a.Slice.Parts {
		var err error
		switch name := r.Evidence.Mask.Mask(part.Path); part.Change {
		case coverage.Moved:
			fmt.Fprintf(out, "<moved from=%q to=%q>Its text is unchanged.</moved>\n", r.Evidence.Mask.Mask(part.MovedFrom), name)
		case coverage.Deleted:
			fmt.Fprintf(out, "<deleted path=%q>\n%s</deleted>\n", name, r.deletedText(ctx, part.Path))
		case coverage.Edited:
			err = r.writeEdit(ctx, out, part)
		default:
			err = r.writeLines(ctx, out, part.Read)
		}
		if err != nil {
			return err
		}
	}
	out.WriteString("\n")
	if a.Topic.Name == topic.Changes {
		out.section("The commits under review, latest first", r.Explorer.Messages(ctx, ""))
	}
	return nil
}

func (r Researcher) writeLines(ctx context.Context, out *document, read coverage.Read) error {
	lines, err := r.Explorer.Lines(ctx, read.Path)
	if err != nil {
		return err
	}
	last := min(read.To, len(lines))
	fmt.Fprintf(out, "<file path=%q lines=\"%d-%d of %d\">\n", r.Evidence.Mask.Mask(read.Path), read.From, last, len(lines))
	for n := read.From; n <= last; n++ {
		fmt.Fprintf(out, "%d\t%s\n", n, lines[n-1])
	}
	out.WriteString("</file>\n")
	return nil
}

// writeEdit shows a file's diff and, if the file is small, all of it. Without the earlier commit it shows all.
func (r Researcher) writeEdit(ctx context.Context, out *document, part coverage.Part) error {
	if r.Before != nil {
		diff, err := repotools.Diff(ctx, r.Before, r.Evidence.Code, r.Evidence.Mask, part.Path)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "<diff path=%q>\n%s</diff>\n", r.Evidence.Mask.Mask(part.Path), diff)
		if e, _ := r.Evidence.Code.Stat(part.Path); e.Size > coverage.SmallFile {
			return nil
		}
	}
	return r.writeLines(ctx, out, part.Read)
}

// deletedText is the start of a deleted file, which shows what other code may still expect of it.
func (r Researcher) deletedText(ctx context.Context, file string) string {
	if r.Before == nil {
		return "Its text is no longer at hand.\n"
	}
	lines, err := repotools.Of(r.Before, r.Evidence.Mask).Lines(ctx, file)
	if err != nil {
		return "Its text cannot be shown.\n"
	}
	text, _ := repotools.Numbered(lines, 1, len(lines))
	return escape.Cut(text, coverage.SmallFile) + "\n"
}
