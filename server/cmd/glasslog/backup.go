package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/glasslog/glasslog/internal/core/shell"
	"github.com/glasslog/glasslog/server/internal/backup"
	"github.com/glasslog/glasslog/server/internal/wholefile"
)

const (
	standardStream   = "-"
	copyNoticePeriod = 10 * time.Second
)

func backupCommand() *cobra.Command {
	command := toolCommand(backupTool())
	command.Aliases = nil // Kafka has no such tool
	return command
}

func backupTool() shell.Command {
	var path string
	return shell.AdminCommand("backup", "Copy a running cluster's records, settings and group offsets into one file",
		func(flags *pflag.FlagSet) []string {
			flags.StringVar(&path, "file", "", "the `FILE` to create, or - for standard output (required)")
			return []string{"file"}
		},
		func(cluster shell.Connection) error {
			var manifest *backup.Manifest
			said := time.Now()
			err := writeWhole(path, func(w io.Writer) (err error) {
				manifest, err = backup.Write(cluster, w, func(copied int64) {
					if time.Since(said) >= copyNoticePeriod {
						said = time.Now()
						fmt.Fprintf(os.Stderr, "Copied %d MiB.\n", copied>>20)
					}
				})
				return err
			})
			if err != nil {
				return fmt.Errorf("No backup was made: %w", err)
			}
			fmt.Fprintf(os.Stderr, "The backup is complete: %s.\n", manifest.Summary())
			return nil
		})
}

// writeWhole gives a file its name only once it is complete and synced.
func writeWhole(path string, write func(io.Writer) error) error {
	buffered := func(file *os.File) error {
		w := bufio.NewWriter(file)
		if err := write(w); err != nil {
			return err
		}
		return w.Flush()
	}
	if path == standardStream {
		if term.IsTerminal(int(os.Stdout.Fd())) {
			return errors.New("standard output is a terminal")
		}
		return buffered(os.Stdout)
	}
	if _, err := os.Lstat(path); err == nil || path == "" {
		return fmt.Errorf("--file %q must name a file that does not exist yet", path)
	}
	return wholefile.Write(path, filepath.Base(path)+".*.partial", buffered)
}
