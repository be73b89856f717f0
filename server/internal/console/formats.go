package console

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
)

// The ways to show a key or a value.
const (
	asText = "text"
	asJSON = "json"
	asHex  = "hex"
)

const (
	mostShownBytes  = 100_000
	mostHeaderBytes = 1000
	// deepestJSON bounds the indentation, which grows with the square of the depth.
	deepestJSON = 32
)

// legible writes out what would otherwise hide or reorder text: bytes that are not UTF-8, control
// characters and changes of direction.
func legible(data []byte) string {
	var text strings.Builder
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		switch {
		case size == 1 && (r == utf8.RuneError || unicode.IsControl(r) && r != '\n' && r != '\t'):
			fmt.Fprintf(&text, `\x%02x`, data[0])
		case size > 1 && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)):
			fmt.Fprintf(&text, `\u%04x`, r)
		default:
			text.WriteRune(r)
		}
		data = data[size:]
	}
	return text.String()
}

// wholeRunes drops the part of a character that a cut has left at the end.
func wholeRunes(data []byte) []byte {
	for back := 1; back < utf8.UTFMax && back <= len(data); back++ {
		if tail := data[len(data)-back:]; utf8.RuneStart(tail[0]) && !utf8.FullRune(tail) {
			return data[:len(data)-back]
		}
	}
	return data
}

// layOut indents JSON. It changes no number and no order of keys.
func layOut(data []byte) ([]byte, bool) {
	if len(data) > mostShownBytes || !json.Valid(data) {
		return nil, false
	}
	tokens := json.NewDecoder(bytes.NewReader(data))
	tokens.UseNumber()
	for depth := 0; depth <= deepestJSON; {
		switch token, err := tokens.Token(); {
		case err != nil: // its end
			var out bytes.Buffer
			err = json.Indent(&out, bytes.TrimSpace(data), "", "  ")
			return out.Bytes(), err == nil
		case token == json.Delim('[') || token == json.Delim('{'):
			depth++
		case token == json.Delim(']') || token == json.Delim('}'):
			depth--
		}
	}
	return nil, false
}

// fittingFormat is the one that was asked for or, if none was, the one that suits the data.
func fittingFormat(data []byte, asked string) string {
	if _, isJSON := layOut(data); isJSON || asked == asJSON {
		return asJSON
	}
	if !utf8.Valid(data) {
		return asHex
	}
	return asText
}

// inFull gives a key or a value for a page of its own.
func inFull(data []byte, format string) (text string, whole, asAsked bool) {
	shown := data[:min(len(data), mostShownBytes)]
	whole = len(shown) == len(data)
	if format == asHex {
		return hex.Dump(shown), whole, true
	}
	if laidOut, ok := layOut(data); ok && format == asJSON {
		return legible(laidOut), true, true
	}
	if !whole {
		shown = wholeRunes(shown)
	}
	return legible(shown), whole, format != asJSON
}

// inBrief gives the beginning of a key or a value whose length is size.
func inBrief(data []byte, size int, format string) app.UI {
	const mostHexBytes = 48
	if data == nil {
		return app.Span().Class("label").Text("null")
	}
	var text string
	if laidOut, ok := layOut(data); ok && format == asJSON && size == len(data) {
		return app.Samp().Class(asJSON).Text(legible(laidOut))
	}
	if format == asHex {
		data = data[:min(len(data), mostHexBytes)]
		text = fmt.Sprintf("% x", data)
	} else if size > len(data) {
		text = legible(wholeRunes(data))
	} else {
		text = legible(data)
	}
	if size > len(data) {
		text += "…"
	}
	return app.Samp().Text(text)
}
