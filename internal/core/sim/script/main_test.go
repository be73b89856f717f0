package script

import (
	"flag"
	"log"
	"testing"
)

// TestMain seeds the property tests, unless -rapid.seed does.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		log.Fatal(err)
	}
	m.Run()
}
