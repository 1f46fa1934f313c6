package snapshot

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// commonBytes lists the bytes of source code, the most frequent first.
const commonBytes = " e\ttrsiaonlcudpm\"f/g.,()h:=_-yvbS*w{}kxRCAIPTDEN0M1FLOGVU[]B2z%;'j<>q#W!&H`K"

// needle is a literal to look for. It is found by its rarest byte, since strings.IndexByte is
// many times faster than any other scan.
type needle struct {
	text   string
	hashes []uint32
	fold   bool
	rare   byte
	offset int // of rare in text
}

// needles prepares the strings of a choice. To ignore case, a string whose rarest byte is a letter
// gets a needle for each case of that letter.
func needles(c choice, fold bool) []needle {
	var all []needle
	for _, text := range c {
		n := needle{text: text, hashes: hashGrams(text), fold: fold}
		for i := range len(text) {
			if rarity(text[i], fold) > rarity(text[n.offset], fold) {
				n.offset = i
			}
		}
		n.rare = text[n.offset]
		all = append(all, n)
		if fold && isLetter(n.rare) {
			n.rare ^= 'a' - 'A'
			all = append(all, n)
		}
	}
	return all
}

func isLetter(b byte) bool { return b < utf8.RuneSelf && unicode.IsLetter(rune(b)) }

func rarity(b byte, fold bool) int {
	if fold && isLetter(b) {
		b |= 'a' - 'A'
	}
	if i := strings.IndexByte(commonBytes, b); i >= 0 {
		return i
	}
	return len(commonBytes)
}

// find returns the first offset, no less than from, at which text holds n; or the length of text.
func (n *needle) find(text string, from int) int {
	for last := len(text) - len(n.text); from <= last; from++ {
		i := strings.IndexByte(text[from+n.offset:last+n.offset+1], n.rare)
		if i < 0 {
			break
		}
		from += i
		here := text[from : from+len(n.text)]
		if here[0]|0x20 == n.text[0]|0x20 && (here == n.text || n.fold && strings.EqualFold(here, n.text)) {
			return from
		}
	}
	return len(text)
}

// scanFor returns a function that, given rising offsets, returns the next at which f holds one of
// the needles, or the length of its text.
func scanFor(list []needle, f *file) func(from int) int {
	next := make([]int, len(list))
	for i := range list {
		if next[i] = -1; !f.grams.mayHold(list[i].hashes) {
			next[i] = len(f.text)
		}
	}
	return func(from int) int {
		first := len(f.text)
		for i := range list {
			if next[i] < from {
				next[i] = list[i].find(f.text, from)
			}
			first = min(first, next[i])
		}
		return first
	}
}
