// Package franz has no code: its test runs franz-go's own pkg/kgo tests, from the module cache,
// against a cluster of one node and a cluster of three. `make compat` runs it.
//
// exclusions.txt lists each test of theirs that is not run, or that skips itself, with the reason.
// Every other test must pass.
package franz
