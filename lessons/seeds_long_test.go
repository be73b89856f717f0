//go:build long

package lessons_test

func init() { seeds = 20 }
