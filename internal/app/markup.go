//go:build !js

package app

import (
	"bytes"
	"html"
	"maps"
	"reflect"
	"slices"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
)

// flags are the attributes that mean true by being there.
var flags = []string{"autofocus", "checked", "disabled", "hidden", "multiple", "open", "readonly", "required", "selected"}

// WriteMarkup writes the HTML that gives the same tree as ui does in a browser.
//
// go-app's own HTMLString will not do for users' text: it quotes attributes as Go does, so a
// quotation mark in one ends it, and it puts spaces between elements. Nor does go-app export an
// element's parts, which are therefore read by reflection.
func WriteMarkup(out *bytes.Buffer, ui app.UI) {
	switch node := ui.(type) {
	case app.Composer:
		WriteMarkup(out, node.Render())
	case app.HTML:
		out.WriteString("<" + node.Tag())
		attributes := partOf[map[string]string](ui, "attributes")
		for _, name := range slices.Sorted(maps.Keys(attributes)) {
			if value := attributes[name]; value != "false" || !slices.Contains(flags, name) {
				out.WriteString(" " + name + `="` + html.EscapeString(value) + `"`)
			}
		}
		out.WriteByte('>')
		if node.SelfClosing() {
			return
		}
		if node.Tag() == "pre" || node.Tag() == "textarea" {
			out.WriteByte('\n') // a parser drops the first
		}
		for _, child := range partOf[[]app.UI](ui, "children") {
			WriteMarkup(out, child)
		}
		out.WriteString("</" + node.Tag() + ">")
	default: // text; app.Raw gets no other treatment
		out.WriteString(html.EscapeString(partOf[string](ui, "value")))
	}
}

func partOf[T any](ui app.UI, name string) T {
	field := reflect.ValueOf(ui).Elem().FieldByName(name)
	return *(*T)(field.Addr().UnsafePointer())
}
