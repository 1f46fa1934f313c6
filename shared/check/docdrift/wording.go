package docdrift

import (
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/finding"
)

// kind says what sort of thing is missing, and how it was cited.
type kind int

const (
	missingLink kind = iota
	missingImage
	missingAnchor
	missingLine
	missingLabel
	missingPath
	missingProgram
	missingTarget
	missingScript
)

// wording holds a kind's sentences. DOC, THING, HOLDER and READER stand for the particulars.
type wording struct{ title, body, fix string }

func (k kind) wording() wording {
	return [...]wording{
		missingLink: {
			"DOC links to THING, which does not exist",
			"The link to THING in DOC is broken: nothing is at that path, so READER who follows it gets a missing page.",
			"Point the link at the right file, or remove it.",
		},
		missingImage: {
			"DOC shows the image THING, which does not exist",
			"The image THING is missing from the repository, so DOC shows a broken picture to everyone who opens it.",
			"Restore the image, or remove it from the page.",
		},
		missingAnchor: {
			"DOC links to #THING, a section that HOLDER does not have",
			"The link to #THING in DOC is broken: no heading in HOLDER has that anchor, so READER who follows it is not taken to the section.",
			"Point the link at the right heading, or remove it.",
		},
		missingLine: {
			"DOC links to line THING of HOLDER, which is past its end",
			"The link in DOC is broken: HOLDER has no line THING, so READER who follows it is not shown the code that was meant.",
			"Point the link at the right line, or at a fixed commit.",
		},
		missingLabel: {
			"DOC uses the link label [THING], which it never defines",
			"The definition of [THING] is missing from DOC, so READER sees raw brackets where a link was meant.",
			"Define the label, or correct its spelling.",
		},
		missingPath: {
			"DOC refers to THING, which does not exist",
			"DOC names THING, but that path is missing from the repository, so READER who goes looking for it is misled.",
			"Name the path that took its place, or remove the mention.",
		},
		missingProgram: {
			"DOC says to run THING, which does not exist",
			"The script THING is missing from the repository, so the command in DOC fails for READER who runs it.",
			"Give the command that does this job now, or restore the script.",
		},
		missingTarget: {
			"DOC says to run make THING, but HOLDER has no such target",
			"The target THING is missing from HOLDER, so the command in DOC fails for READER who runs it.",
			"Give the command that does this job now, or add the target.",
		},
		missingScript: {
			"DOC says to run the script THING, but HOLDER has no such script",
			"The script THING is missing from HOLDER, so the command in DOC fails for READER who runs it.",
			"Give the command that does this job now, or add the script.",
		},
	}[k]
}

func (r role) reader() string {
	switch r {
	case agent:
		return "an agent or contributor"
	case contributor:
		return "a contributor"
	}
	return "a reader"
}

// describe words a finding, given the defects of each of its subjects.
func describe(subjects [][]defect, broke finding.Commit, repaired bool) (title, body, fix string) {
	if len(subjects) == 1 {
		title, body, fix = describeOne(subjects[0], repaired)
	} else {
		title, body, fix = describeMany(subjects, broke, repaired)
	}
	if broke.ID != "" {
		body += fmt.Sprintf(" This held until commit %.7s, “%s”.", broke.ID, broke.Subject)
	}
	return title, body, fix
}

func describeMany(subjects [][]defect, broke finding.Commit, repaired bool) (title, body, fix string) {
	const mostNamed = 10
	var names []string
	for _, defects := range subjects[:min(len(subjects), mostNamed)] {
		d := defects[0]
		name := d.spell(d.subject)
		if repaired {
			name += " (now " + d.spell(d.hint) + ")"
		}
		names = append(names, name)
	}
	list := strings.Join(names, ", ")
	if more := len(subjects) - len(names); more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	all := slices.Concat(subjects...)
	where := all[0].path
	if pages := len(groupBy(all, func(d defect) string { return d.path })); pages > 1 {
		where = fmt.Sprintf("%d pages", pages)
	}
	title = fmt.Sprintf("%d references in %s are broken", len(all), where)
	if broke.ID != "" {
		title = fmt.Sprintf("Commit %.7s broke %d references in %s", broke.ID, len(all), where)
	}
	body = fmt.Sprintf("These are missing, so %s who follows the references is misled: %s.", all[0].role.reader(), list)
	if repaired {
		return title, body, "Change each reference to the new name."
	}
	return title, body, "Point each reference at what took its place, or remove it."
}

// spell writes the defect's subject, or what was meant by it, as a reader knows it.
func (d defect) spell(name string) string {
	switch d.kind {
	case missingAnchor:
		return "#" + name
	case missingTarget:
		return "make " + name
	case missingScript:
		return "the script " + name
	case missingLine:
		return "line " + name + " of " + d.holder
	default:
		return name
	}
}

// describeOne words a single subject after its gravest citation.
func describeOne(group []defect, repaired bool) (title, body, fix string) {
	d := group[0]
	w := d.kind.wording()
	fill := strings.NewReplacer("DOC", d.path, "THING", d.subject, "HOLDER", d.holder, "READER", d.role.reader())
	title = w.title
	if d.kind == missingAnchor && d.holder == d.path {
		title = "DOC links to #THING, a section that it does not have"
	}
	body = strings.TrimSpace(fill.Replace(w.body) + " " + d.note)
	if len(group) > 1 {
		body += fmt.Sprintf(" It is cited in %d places.", len(group))
	}
	switch {
	case repaired:
		fix = "Change it to " + d.spell(d.hint) + "."
	case d.hint != "":
		fix = w.fix + " The nearest match is " + d.spell(d.hint) + "."
	default:
		fix = w.fix
	}
	return fill.Replace(title), body, fix
}
