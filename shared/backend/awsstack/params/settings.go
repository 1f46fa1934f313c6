package params

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"github.com/saturday/saturday/shared/backend/awsstack/ssmtext"
	"github.com/saturday/saturday/shared/config/settings"
)

// A parameter holds 4 KB, which is too little for two hundred repositories. Longer settings are stored in parts, named by
// their content, and the settings parameter is then an index. It is written last, so no reader sees half a change.
const index = "parts: %d in %s"

var errPartMissing = errors.New("this part of the settings is missing; if this happens again, run saturday setup")

// Settings reads and checks the owner's settings. No environment overrides them, so every reader sees the same.
func (p *Params) Settings(ctx context.Context) (settings.Settings, error) {
	text, err := p.SettingsText(ctx)
	if err != nil {
		return settings.Settings{}, err
	}
	return p.parse(text)
}

func (p *Params) parse(text string) (settings.Settings, error) {
	return settings.Parse(p.stack.Settings(), []byte(text), func(string) string { return "" })
}

// SettingsText reads the settings as they were written.
func (p *Params) SettingsText(ctx context.Context) (string, error) {
	value, err := p.joinParts(ctx)
	if err != nil {
		return "", err
	}
	text, err := ssmtext.Decode(value)
	if err != nil {
		return "", fmt.Errorf("read %s: %w", p.stack.Settings(), err)
	}
	return text, nil
}

func (p *Params) joinParts(ctx context.Context) (string, error) {
	head, err := p.get(ctx, p.stack.Settings(), ErrNoSettings)
	names := p.partNames(head)
	if len(names) == 0 {
		return head, err
	}
	var text strings.Builder
	for _, name := range names {
		part, err := p.get(ctx, name, errPartMissing)
		if err != nil {
			return "", err
		}
		text.WriteString(strings.TrimSuffix(strings.TrimPrefix(part, "|"), "|"))
	}
	return text.String(), nil
}

// PutSettings checks the text of a settings file, of any length, and stores it for the stack.
func (p *Params) PutSettings(ctx context.Context, text string) error {
	if _, err := p.parse(text); err != nil {
		return err
	}
	if strings.TrimSpace(text) == "" {
		text = "# No settings yet.\n" // SSM holds no empty value
	}
	before, err := p.get(ctx, p.stack.Settings(), ErrNoSettings)
	if err != nil && !errors.Is(err, ErrNoSettings) {
		return err
	}
	head, err := p.putParts(ctx, ssmtext.Encode(text))
	if err != nil {
		return err
	}
	if err := p.put(ctx, p.stack.Settings(), head); err != nil {
		return err
	}
	for _, name := range p.partNames(before) {
		if !slices.Contains(p.partNames(head), name) {
			_, _ = p.client.DeleteParameter(ctx, &ssm.DeleteParameterInput{Name: &name}) // one left behind is never read
		}
	}
	return nil
}

// putParts returns what the settings parameter is to hold: the text itself if it fits, or else the index of its parts.
func (p *Params) putParts(ctx context.Context, text string) (head string, err error) {
	if len(text) <= ssmtext.MaxValue {
		return text, nil
	}
	parts := split(text, ssmtext.MaxValue-2)
	head = fmt.Sprintf(index, len(parts), fmt.Sprintf("%.6x", sha256.Sum256([]byte(text))))
	for i, name := range p.partNames(head) {
		// The bars protect white space at the ends of a part, which may be indentation.
		if err := p.put(ctx, name, "|"+parts[i]+"|"); err != nil {
			return "", err
		}
	}
	return head, nil
}

// partNames lists the parameters that an index names. For settings that are held whole it lists none.
func (p *Params) partNames(head string) (names []string) {
	var count int
	var folder string
	if _, err := fmt.Sscanf(head, index, &count, &folder); err != nil {
		return nil
	}
	for i := range count {
		names = append(names, fmt.Sprintf("%s/%s/%d", p.stack.Settings(), folder, i+1))
	}
	return names
}

func split(text string, size int) (parts []string) {
	for len(text) > size {
		cut := size
		for cut > size-utf8.UTFMax && !utf8.RuneStart(text[cut]) {
			cut--
		}
		parts, text = append(parts, text[:cut]), text[cut:]
	}
	return append(parts, text)
}
