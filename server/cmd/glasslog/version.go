package main

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/glasslog/glasslog/server/internal/version"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Say which build this is",
		Args:  noArguments,
		Run:   func(*cobra.Command, []string) { fmt.Print(versionText()) },
	}
}

func versionText() string {
	text := fmt.Sprintf("glasslog %s (%s, %s/%s)\n", version.String(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	if !hasCourse() {
		text += fmt.Sprintf("Note: %v\n", errNoCourse)
	}
	return text
}
