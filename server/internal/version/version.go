// Package version says which build of glasslog this is.
package version

import "runtime/debug"

const module = "github.com/glasslog/glasslog"

// stamped is set by the linker, from the Makefile's VERSION.
var stamped string

// String is the version that make gave, or else the one that Go recorded for the module.
func String() string {
	if stamped != "" {
		return stamped
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Version != "" && m.Version != "(devel)" {
				return m.Version
			}
		}
	}
	return "unknown"
}
