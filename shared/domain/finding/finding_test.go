package finding

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

type hide string

func (h hide) Mask(text string) string { return strings.ReplaceAll(text, string(h), "[masked]") }

// fill writes a secret and the field's own name into every text below v.
func fill(t *testing.T, v reflect.Value, name string) {
	switch {
	case v.Kind() == reflect.String:
		v.SetString("SECRET" + name)
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(t, v.Elem(), name)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(t, v.Index(0), name)
	case v.CanInt(), v.CanFloat(), v.Kind() == reflect.Bool, v.Type() == reflect.TypeFor[time.Time]():
	case v.Kind() == reflect.Struct:
		for field, value := range v.Fields() {
			fill(t, value, name+"."+field.Name)
		}
	default:
		t.Errorf("%s is a %s, which Masked does not look into", name, v.Kind())
	}
}

func secretsIn(t *testing.T, f Finding) []string {
	data, err := json.Marshal(f)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(strings.ReplaceAll(strings.Join(regexp.MustCompile(`SECRET[\w.]+`).FindAllString(string(data), -1), " "), "SECRET.", ""))
}

func TestMaskedHidesEveryTextButTheIdentifiers(t *testing.T) {
	var f Finding
	fill(t, reflect.ValueOf(&f).Elem(), "")
	before := secretsIn(t, f)
	want := []string{"ID", "Repo", "Origin", "Topic", "Severity", "Reach", "Evidence.Path", "Evidence.In", "Evidence.Source", "Watched", "Key",
		"Subjects.Key", "Subjects.Pages", "Subjects.Now", "Introduced.ID", "Proof.State", "Proof.Commit", "Proof.Path", "Proof.Edits.Path", "Proof.Diffs.Path"}
	if got := secretsIn(t, f.Masked(hide("SECRET"))); !slices.Equal(got, want) {
		t.Errorf("these fields are not masked: %v\nwant only: %v", got, want)
	}
	if after := secretsIn(t, f); !slices.Equal(after, before) {
		t.Errorf("masking changed the original, which now has only %v", after)
	}
}

func TestARepairIsDroppedOnlyIfItHoldsASecret(t *testing.T) {
	f := Finding{Title: "SECRET", Edits: []Edit{{Old: "a", New: "b"}, {Old: "c", New: "token"}}}
	if got := f.Masked(hide("SECRET")).Edits; !slices.Equal(got, f.Edits) {
		t.Errorf("clean edits became %v", got)
	}
	if got := f.Masked(hide("token")).Edits; got != nil {
		t.Errorf("edits with a secret became %v", got)
	}
}

func TestFindingsStoredWithoutAnOriginGetOne(t *testing.T) {
	var stored struct {
		Judged []Judged
		Nested *struct{ Finding Finding }
		Absent *Finding
	}
	old := `{"Judged": [{"key": "link:a.md"}, {"title": "t"}, {"key": "k", "origin": "model"}], "Nested": {"Finding": {"key": "k"}}}`
	if err := json.Unmarshal([]byte(old), &stored); err != nil {
		t.Fatal(err)
	}
	FillOrigins(&stored)
	got := []Origin{stored.Judged[0].Origin, stored.Judged[1].Origin, stored.Judged[2].Origin, stored.Nested.Finding.Origin}
	if want := []Origin{FromCode, FromModel, FromModel, FromCode}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
