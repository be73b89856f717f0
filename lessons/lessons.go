// Package lessons embeds the course. Each folder is one lesson, and adding one takes no Go code:
// see docs/authoring.md. The tests of this package play every lesson in the engine.
package lessons

import "embed"

// Files holds the lesson folders.
//
//go:embed */*.yaml */*.lab
var Files embed.FS
