package snapshot

import (
	"bytes"
	"errors"
	"regexp"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var (
	errUTF16  = errors.New("the file is UTF-16, which git treats as binary; save it as UTF-8")
	errLegacy = errors.New("the file is not UTF-8 and its encoding is unknown, so only ASCII text can be added to it; save it as UTF-8")
)

// Decode turns a file's bytes into the text that is shown, searched and checked. It drops a byte order mark,
// reads UTF-16 if the mark says so, and puts U+FFFD in place of bytes that are not UTF-8.
func Decode(data []byte) string {
	// The second step is needed because BOMOverride checks nothing after a UTF-8 mark.
	text, _, _ := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), unicode.UTF8.NewDecoder()), data) // these replace, and never fail
	return string(text)
}

var nonASCIIWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\w*(?:[^\x00-\x7f]+\w*)+`) })

// Encode returns the bytes that write text in place of old, a part of the file. It refuses text that would mix
// two encodings. In a file that is not UTF-8, each word of old that text keeps gets its bytes back.
func Encode(file []byte, old, text string) (string, error) {
	switch {
	case bytes.HasPrefix(file, []byte("\xff\xfe")), bytes.HasPrefix(file, []byte("\xfe\xff")):
		return "", errUTF16
	case utf8.Valid(file):
		return text, nil
	}
	stored := map[string]string{}
	for _, word := range nonASCIIWord().FindAllString(old, -1) {
		shown := Decode([]byte(" " + word))[1:] // the space keeps the word from being read as a byte order mark
		if other, seen := stored[shown]; seen && other != word {
			word = "" // two words look alike, so neither can be restored
		}
		stored[shown] = word
	}
	var err error
	encoded := nonASCIIWord().ReplaceAllStringFunc(text, func(word string) string {
		if stored[word] == "" {
			err = errLegacy
		}
		return stored[word]
	})
	return encoded, err
}
