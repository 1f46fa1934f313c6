package params

import (
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/testenv"
	"github.com/saturday/saturday/shared/testenv/moto"
)

func TestSettingsOfAnyTextComeBackWhole(t *testing.T) {
	_, cfg := moto.Start(t)
	ctx, p := t.Context(), New(cfg, "saturday")
	holds := func(want string) {
		t.Helper()
		if got, err := p.SettingsText(ctx); got != want || err != nil {
			t.Errorf("got %.40q, %v; want %.40q", got, err, want)
		}
	}
	const braces = "# ${{ secrets.KEY }} café\n"
	if p.put(ctx, p.stack.Settings(), braces) == nil {
		t.Fatal("the stand-in took a value that SSM refuses")
	}
	for _, text := range []string{braces, strings.Repeat(braces, 130), strings.Repeat(braces, 400)} {
		testenv.Want(t, p.PutSettings(ctx, text), nil)
		holds(text)
	}
	for _, plain := range []string{"# plain\n", "# a lone {{\n", strings.Repeat("# plain\n", 600)} {
		head, err := p.putParts(ctx, plain) // stored with no encoding
		testenv.Want(t, err, nil)
		testenv.Want(t, p.put(ctx, p.stack.Settings(), head), nil)
		holds(plain)
	}
}
