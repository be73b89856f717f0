package main

import (
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"
)

var logLevels = map[string]slog.Level{"debug": slog.LevelDebug, "info": slog.LevelInfo, "warn": slog.LevelWarn, "error": slog.LevelError}

// logFlags chooses what goes to standard error.
type logFlags struct{ format, level string }

func (f *logFlags) addTo(command *cobra.Command) {
	command.Flags().StringVar(&f.format, "log-format", "text", "write the log in this `FORMAT`: text or json")
	command.Flags().StringVar(&f.level, "log-level", "info", "log from this `LEVEL` up: debug, info, warn or error")
}

// apply sets slog's default logger.
func (f *logFlags) apply() error {
	level, known := logLevels[strings.ToLower(strings.TrimSpace(f.level))]
	if !known {
		return fmt.Errorf("--log-level: %q is not debug, info, warn or error", f.level)
	}
	options := &slog.HandlerOptions{Level: level}
	switch strings.ToLower(strings.TrimSpace(f.format)) {
	case "text":
		slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, options)))
	case "json":
		slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, options)))
	default:
		return fmt.Errorf("--log-format: %q is not text or json", f.format)
	}
	return nil
}
