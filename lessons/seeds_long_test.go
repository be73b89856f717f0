//go:build long

package lessons_test

import "github.com/glasslog/glasslog/internal/course"

func init() { seeds = course.CheckedSeeds }
