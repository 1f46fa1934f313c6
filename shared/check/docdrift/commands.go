package docdrift

import (
	"path"
	"slices"
	"strings"
)

var (
	// After one of these the reader is in a project of their own.
	scaffolds = pattern(`^((npm|pnpm|yarn|bun) (create|init)|(npx|bunx|pnpx) (\S*create|degit)|cookiecutter)\b`)
	// After one of these the reader is somewhere else, or has a Makefile that a tool wrote.
	leavesCheckout = pattern(`^(cmake|\S*/configure|\S*autogen\.sh|qmake|phpize|tar|unzip|docker (run|exec) .*-it|ssh)\b`)
	switchesBranch = pattern(`^git (checkout|switch)( --track| -t)? [\w$<]`)
	// The commit that is read stands for these.
	mainLine       = pattern(`^git \S+ (\S+/)?(main|master|develop|dev|trunk|next)\b`)
	readersProject = pattern(`(?i)\byour (own |new )?(\w+ )?(project|app|application|package|repo|repository|site|makefile|operator|plugin)\b|\b(generated|scaffolded) (project|app)|\b(e\.g|for example|such as|no longer|do not|don.t|never|there is no|instead of|removed)\b`)
)

// workdir is where a command runs.
type workdir struct {
	// dir is a folder of the repository, or "" while the document has not said.
	dir string
	// lost is set once the reader is somewhere that the snapshot does not show.
	lost bool
	// scaffolded is set once the reader has made a project of their own.
	scaffolded bool
	// cloned is set just after git clone, when the reader is beside a checkout and not in it.
	cloned bool
}

// checkCommands follows the document's commands in order, as a reader at a terminal would.
func (c *checker) checkCommands() {
	var at workdir
	var last snippet
	first, judged := len(c.defects), c.claims
	for _, s := range c.doc.snippets {
		sameBlock := s.block != 0 && s.block == last.block
		continued := sameBlock && strings.HasSuffix(last.text, `\`)
		switch {
		case !sameBlock:
			at = c.carryOver(at, s.section == last.section)
		case last.text == "" || strings.Contains(last.text, "&&") && !continued:
			at.dir = "" // a block is often a menu of separate commands
		}
		if !continued || strings.Contains(last.text, "&&") {
			at = c.runLine(s, at)
		}
		last = s
	}
	c.corroborate(first, c.claims-judged-len(c.defects[first:]))
}

// carryOver gives where the next block starts. It may or may not be where the last one ended, and nobody says when they
// have come back. A new section of a guide to this repository starts afresh; a tutorial goes on where it was.
func (c *checker) carryOver(at workdir, sameSection bool) workdir {
	afresh := !sameSection && (c.role >= contributor || c.role == readme && topLevel(c.doc.path) && !at.scaffolded)
	if afresh {
		return workdir{}
	}
	at.dir = ""
	return at
}

func (c *checker) runLine(s snippet, at workdir) workdir {
	outer := at
	for _, cmd := range commands(s.place) {
		switch cmd.word(0) {
		case "":
		case "(":
			outer = at
		case ")":
			at = outer
		case "cd", "pushd", "popd":
			at = c.changeDir(at, cmd.word(1))
		default:
			at = c.run(s, cmd, at)
		}
	}
	return at
}

func (c *checker) run(s snippet, cmd command, at workdir) workdir {
	rest := c.doc.text[cmd[0].offset : s.offset+len(s.text)]
	at.scaffolded = at.scaffolded || scaffolds().MatchString(rest)
	otherBranch := switchesBranch().MatchString(rest) && !mainLine().MatchString(rest)
	if at.lost || at.scaffolded || otherBranch || leavesCheckout().MatchString(rest) {
		return workdir{lost: true, scaffolded: at.scaffolded}
	}
	switch cmd.word(0) {
	case "git":
		at.cloned = cmd.word(1) == "clone"
	case "make", "gmake":
		c.checkMake(s, cmd, at)
	case "npm", "pnpm", "yarn", "bun":
		c.checkScript(s, cmd, at)
	case "sh", "bash", "zsh", "python", "python3", "node", "ruby", "source":
		c.checkProgram(s, cmd[1:], at)
	default:
		if s.block != 0 && strings.Contains(cmd.word(0), "/") && (strings.HasPrefix(cmd.word(0), "./") || strings.HasSuffix(cmd.word(0), ".sh")) {
			c.checkProgram(s, cmd, at)
		}
	}
	return at
}

func (c *checker) changeDir(from workdir, to string) workdir {
	if from.scaffolded || !plainWord().MatchString(to) {
		return workdir{lost: true, scaffolded: from.scaffolded}
	}
	if !from.lost && !from.cloned {
		for _, start := range c.starts(from) {
			if dir := path.Join(start, to); c.isDir(dir) {
				return workdir{dir: dir}
			}
		}
	}
	if top, rest, _ := strings.Cut(to, "/"); c.isOwnName(top) && c.isDir(path.Clean(rest)) {
		return workdir{dir: path.Clean(rest)}
	}
	return workdir{lost: true}
}

// starts lists the folders that a command may be run from, the likeliest first.
func (c *checker) starts(at workdir) []string {
	if at.dir != "" {
		return []string{at.dir}
	}
	if c.site && c.role == contributor {
		return []string{"."} // the folders above such a page are the site's, not its subject's
	}
	return keep(above(c.doc.path), func(folder string) bool { return c.role >= readme || !inManual(folder) })
}

// mayRunIn reports whether the text could have sent the reader to a folder without a cd in the same block.
func (c *checker) mayRunIn(at workdir, folder string) bool {
	if at.dir != "" {
		return false
	}
	return slices.Contains(above(c.doc.path), folder) || c.doc.dir() != "." ||
		strings.Contains(strings.ToLower(c.doc.text), strings.ToLower(path.Base(folder)))
}

// instructs reports whether the command is given to be run here, rather than as an example.
func (c *checker) instructs(s snippet, name string) bool {
	return plainWord().MatchString(name) && !placeholder().MatchString(name) && !standIn().MatchString(name) &&
		!readersProject().MatchString(sentence(s)) && !c.speaksOfAnother(s)
}

// checkProgram judges a command that runs a script by its path.
func (c *checker) checkProgram(s snippet, cmd command, at workdir) {
	written := cmd.word(0)
	if !pathSpan().MatchString(written) || !fileExtension().MatchString(written) || written != cmd[0].text {
		return
	}
	clean := path.Clean(written)
	file, state := c.locatePath(written)
	if !strings.Contains(clean, "/") && state == foreign && c.isLostScript(clean) {
		file, state = clean, absent
	}
	if state == present {
		c.claims++
	}
	writtenByReader := strings.Contains(c.doc.text[:cmd[0].offset], "> "+clean)
	if state == absent && (at.dir == "" || at.dir == ".") && !writtenByReader && c.instructs(s, written) &&
		!toolFolder().MatchString(clean) && !unrealSection().MatchString(s.section) {
		c.claims++
		c.failPath(cmd[0], file, missingProgram)
	}
}

// isLostScript reports whether ./name is a shell script that should be at the top, and not one to be fetched or written.
func (c *checker) isLostScript(name string) bool {
	return path.Ext(name) == ".sh" && topLevel(c.doc.path) && c.role >= readme && !c.excused(name) &&
		strings.Count(c.doc.text, name) == strings.Count(c.doc.text, "./"+name)
}
