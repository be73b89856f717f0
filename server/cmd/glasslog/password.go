package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/glasslog/glasslog/server/internal/auth"
)

// readPassword takes none from the command line, where other users of the machine could see it.
func readPassword(name string) (string, error) {
	if stdin := int(os.Stdin.Fd()); term.IsTerminal(stdin) {
		return askPassword(stdin, name)
	}
	// The limit leaves room for UTF-16, and for the length to be refused with its cause.
	text := transform.NewReader(io.LimitReader(os.Stdin, 4*auth.MaxPasswordBytes), unicode.BOMOverride(transform.Nop))
	line, err := bufio.NewReader(text).ReadString('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	if line = strings.TrimRight(line, "\r\n"); line == "" {
		return "", errors.New("the first line of standard input must be the password")
	}
	return line, nil
}

func askPassword(terminal int, name string) (string, error) {
	// Ctrl-C would otherwise leave the terminal without its echo.
	state, err := term.GetState(terminal)
	if err != nil {
		return "", err
	}
	interrupt := firstSignal()
	go func() {
		<-interrupt
		_ = term.Restore(terminal, state)
		fmt.Fprintln(os.Stderr)
		os.Exit(130)
	}()
	var typed [2][]byte
	for i, prompt := range []string{"Password for " + name + ": ", "The same again: "} {
		fmt.Fprint(os.Stderr, prompt)
		typed[i], err = term.ReadPassword(terminal)
		if fmt.Fprintln(os.Stderr); err != nil {
			return "", err
		}
	}
	if !slices.Equal(typed[0], typed[1]) {
		return "", errors.New("the two passwords differ")
	}
	return string(typed[0]), nil
}
