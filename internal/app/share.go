package app

import (
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/share"
)

// sandboxAddress opens the sandbox on a script, run to its end. It compresses the script, so call
// it on a click or keep the result, rather than in every drawing.
func (s *Site) sandboxAddress(seed uint64, script string) string {
	return s.sandboxPath() + "#" + share.Run{Seed: seed, Script: script, Engine: sim.Version}.Fragment()
}
