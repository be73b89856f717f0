//go:build !linux

package main

import (
	"fmt"
	"os"
)

func main() {
	fmt.Fprintln(os.Stderr, "torture needs Linux, for /proc and mount namespaces")
	os.Exit(2)
}
