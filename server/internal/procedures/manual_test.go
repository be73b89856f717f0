//go:build long

// Package procedures runs the procedures of docs/operations.md, as they are written there, on real processes.
package procedures

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

const (
	manualPath = "../../../docs/operations.md"
	preamble   = "Procedures"
)

// manual is the blocks of commands under each heading of the procedures.
type manual map[string][]string

func readManual(t *testing.T) manual {
	text, err := os.ReadFile(manualPath)
	if err != nil {
		t.Fatal(err)
	}
	m, heading, block, inBlock := manual{}, "", "", false
	for line := range strings.Lines(string(text)) {
		switch trimmed := strings.TrimSpace(line); {
		case inBlock && trimmed == "```":
			if inBlock = false; heading != "" {
				m[heading] = append(m[heading], block)
			}
		case inBlock:
			block += strings.TrimRight(line, "\r\n") + "\n"
		case strings.HasPrefix(trimmed, "```"):
			block, inBlock = "", true
		case trimmed == "## "+preamble:
			heading = preamble
		case strings.HasPrefix(trimmed, "## "):
			heading = ""
		case strings.HasPrefix(trimmed, "### ") && heading != "":
			heading = strings.TrimPrefix(trimmed, "### ")
			m[heading] = nil
		}
	}
	return m
}

var (
	// The manual's nodes 1 to 4.
	manualAddresses = []string{"localhost:9092", "localhost:9093", "localhost:9094", "localhost:9095"}
	anyAddress      = regexp.MustCompile(`[\w.-]+:\d{2,5}\b`)
	serveLine       = regexp.MustCompile(`glasslog serve.*`)
)

// relocate moves a block to free ports. It refuses one that could reach or take any other.
func relocate(block string, addresses []string) (string, error) {
	for _, line := range serveLine.FindAllString(block, -1) {
		if !strings.Contains(line, "--peers") && !strings.Contains(line, "--listen") {
			return "", fmt.Errorf("%q would listen on the default port", line)
		}
	}
	var err error
	return anyAddress.ReplaceAllStringFunc(block, func(address string) string {
		for i, known := range manualAddresses {
			if address == known {
				return addresses[i]
			}
		}
		err = fmt.Errorf("%s is not the address of one of the manual's nodes", address)
		return address
	}), err
}
