package docdrift

import (
	"path"
	"slices"
	"strings"
)

// workdir is where a command runs.
type workdir struct {
	// dir is a folder of the repository, or "" while the document has not said.
	dir string
	// lost is set once the reader is somewhere that the snapshot does not show.
	lost bool
	// cloned is set just after git clone, when the reader is beside a checkout and not in it.
	cloned bool
}

// checkCommands follows the document's commands in order, as a reader at a terminal would.
func (c *checker) checkCommands() {
	var at workdir
	var last snippet
	for _, s := range c.doc.snippets {
		sameBlock := s.block != 0 && s.block == last.block
		continued := sameBlock && strings.HasSuffix(last.text, `\`)
		switch {
		case !sameBlock:
			at = workdir{cloned: at.cloned}
		case last.text == "" || strings.Contains(last.text, "&&") && !continued:
			at.dir = "" // a block is often a menu of separate commands
		}
		if !continued || strings.Contains(last.text, "&&") {
			at = c.runLine(s, at)
		}
		last = s
	}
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
		case "git":
			at.cloned = cmd.word(1) == "clone"
		case "cd", "pushd", "popd":
			at = c.changeDir(at, cmd.word(1))
		default:
			c.run(s, cmd, at)
		}
	}
	return at
}

func (c *checker) run(s snippet, cmd command, at workdir) {
	if at.lost {
		return
	}
	switch word := cmd.word(0); word {
	case "make", "gmake":
		c.checkMake(cmd, at)
	case "npm", "pnpm", "yarn", "bun":
		c.checkScript(cmd, at)
	case "sh", "bash", "zsh", "python", "python3", "node", "ruby", "source":
		c.checkProgram(cmd[1:], at)
	default:
		if s.block != 0 && strings.Contains(word, "/") && (strings.HasPrefix(word, "./") || strings.HasSuffix(word, ".sh")) {
			c.checkProgram(cmd, at)
		}
	}
}

func (c *checker) changeDir(from workdir, to string) workdir {
	if from.lost || !plainWord().MatchString(to) {
		return workdir{lost: true}
	}
	for _, start := range c.starts(from) {
		if dir := path.Join(start, to); c.isDir(dir) && !from.cloned {
			return workdir{dir: dir}
		}
	}
	// Otherwise the first step is most often the checkout itself.
	if _, rest, _ := strings.Cut(to, "/"); (from.dir == "" || from.cloned) && to[0] != '.' && c.isDir(path.Clean(rest)) {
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
		strings.Contains(c.lowerText(), strings.ToLower(path.Base(folder)))
}

// checkProgram judges a command that runs a script by its path.
func (c *checker) checkProgram(cmd command, at workdir) {
	written := cmd.word(0)
	if pathSpan().MatchString(written) && fileExtension().MatchString(written) && written == cmd[0].text && (at.dir == "" || at.dir == ".") {
		c.checkPath(cmd[0], missingProgram)
	}
}
