package compatible

import (
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/saturday/saturday/shared/llm/model/internal/httpcall"
)

// content is a message's text. Mistral's reasoning models send a list of text and thinking parts, and want it back.
type content struct {
	text  string
	parts []part // the whole content, once any of it has come as a list
}

type part struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitempty"`
	Thinking []part `json:"thinking,omitempty"`
	// Cache marks the end of a prefix for a gateway to cache.
	Cache json.RawMessage `json:"cache_control,omitempty"`
}

func (c *content) UnmarshalJSON(data []byte) error {
	if !gjson.ParseBytes(data).IsArray() {
		return json.Unmarshal(data, &c.text)
	}
	err := json.Unmarshal(data, &c.parts)
	for _, p := range c.parts {
		c.text += p.Text
	}
	return err
}

func (c content) MarshalJSON() ([]byte, error) {
	if len(c.parts) > 0 {
		return json.Marshal(c.parts)
	}
	return json.Marshal(c.text)
}

func (c *content) add(piece content) {
	if len(c.parts)+len(piece.parts) > 0 {
		c.parts = joinParts(c.asParts(), piece.asParts())
	}
	c.text += piece.text
}

func (c content) asParts() []part {
	if len(c.parts) == 0 && c.text != "" {
		return []part{{Type: "text", Text: c.text}}
	}
	return c.parts
}

// joinParts appends parts, and makes one part of neighbours of the same type.
func joinParts(parts, more []part) []part {
	for _, next := range more {
		if last := len(parts) - 1; last >= 0 && parts[last].Type == next.Type {
			parts[last].Text += next.Text
			parts[last].Thinking = joinParts(parts[last].Thinking, next.Thinking)
		} else if next.Text != "" || len(next.Thinking) > 0 {
			parts = append(parts, next)
		}
	}
	return parts
}

func sizeOfParts(parts []part) (size int) {
	for _, p := range parts {
		size += len(p.Text) + sizeOfParts(p.Thinking)
	}
	return size
}

// joinDetail adds a fragment of OpenRouter's reasoning_details. A block's text comes in pieces and its signature last,
// and the signature is valid only for the whole text. An encrypted block comes whole.
func joinDetail(details []json.RawMessage, fragment json.RawMessage) []json.RawMessage {
	piece := gjson.ParseBytes(fragment)
	for i, detail := range slices.Backward(details) {
		block := gjson.ParseBytes(detail)
		if block.Get("type").Str != piece.Get("type").Str || block.Get("index").Raw != piece.Get("index").Raw {
			continue
		}
		if piece.Get("data").Str != "" || block.Get("signature").Str != "" && piece.Get("text").Str != "" {
			break // a new block, from a server that gives them all one index
		}
		for field, value := range piece.ForEach {
			joined := []byte(value.Raw)
			if field.Str == "text" || field.Str == "summary" {
				joined = httpcall.Encode(block.Get(field.Str).Str + value.Str)
			}
			if value.String() != "" {
				details[i], _ = sjson.SetRawBytes(details[i], gjson.Escape(field.Str), joined) // it fails only on a bad path
			}
		}
		return details
	}
	return append(details, fragment)
}

// arguments is a call's JSON. It should come inside a string, but some servers send the object itself.
type arguments string

func (a *arguments) UnmarshalJSON(data []byte) error {
	*a = arguments(gjson.ParseBytes(data).String())
	return nil
}
