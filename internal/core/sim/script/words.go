package script

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// readWord removes a word's quoting.
func readWord(word *syntax.Word) (string, *Error) { return readParts(word.Parts, "") }

func readHere(r *syntax.Redirect) (string, *Error) {
	if r.Hdoc == nil {
		return "", nil
	}
	if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		return r.Hdoc.Lit(), nil // a quoted delimiter leaves the body as it is
	}
	return readParts(r.Hdoc.Parts, "$`\\")
}

// readParts joins parts in which a backslash quotes the characters in special, or any
// character if that is empty.
func readParts(parts []syntax.WordPart, special string) (string, *Error) {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			unquote(&text, part.Value, special)
		case *syntax.SglQuoted:
			if part.Dollar {
				text.WriteString(Unescape(part.Value))
			} else {
				text.WriteString(part.Value)
			}
		case *syntax.DblQuoted:
			inner, err := readParts(part.Parts, "$`\\\"")
			if err != nil {
				return "", err
			}
			text.WriteString(inner)
		case *syntax.ParamExp:
			return "", unsupported(part.Pos(), "variables: write the value out, or put the $ in single quotes")
		case *syntax.CmdSubst, *syntax.ProcSubst:
			return "", unsupported(part.Pos(), "command substitution")
		default:
			return "", unsupported(part.Pos(), "arithmetic or patterns")
		}
	}
	return text.String(), nil
}

func unquote(out *strings.Builder, text, special string) {
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (special == "" || strings.IndexByte(special, text[i+1]) >= 0) {
			i++
		}
		out.WriteByte(text[i])
	}
}

// Unescape interprets backslash escapes as printf and $'...' do. It keeps those it does not know.
func Unescape(text string) string {
	var out []byte
	for {
		at := strings.IndexByte(text, '\\')
		if at < 0 || at == len(text)-1 {
			return string(append(out, text...))
		}
		out, text = append(out, text[:at]...), text[at:]
		digits := text[1:min(len(text), 4)]
		digits = digits[:len(digits)-len(strings.TrimLeft(digits, "01234567"))]
		if octal, err := strconv.ParseUint(digits, 8, 8); err == nil {
			out, text = append(out, byte(octal)), text[1+len(digits):]
			continue
		}
		// UnquoteChar accepts an escaped quote only of the kind that it is given.
		quote := byte('"')
		if text[1] == '\'' {
			quote = '\''
		}
		value, multibyte, tail, err := strconv.UnquoteChar(text, quote)
		switch {
		case err != nil:
			out, text = append(out, '\\'), text[1:]
		case multibyte:
			out, text = append(out, string(value)...), tail
		default:
			out, text = append(out, byte(value)), tail
		}
	}
}
