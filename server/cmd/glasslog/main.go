// Command glasslog is the broker, the course, the simulator and Kafka's tools in one binary.
//
// It exits with 0, with 1 after a failure, or with 2 if the command line makes no sense.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/glasslog/glasslog/internal/core/shell"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

// exit is an error with an exit code of its own. Its cause is nil if that has been printed.
type exit struct {
	code  int
	cause error
}

func (e exit) Error() string { return fmt.Sprintf("exit %d: %v", e.code, e.cause) }

func main() {
	if tool, ok := shell.Find(os.Args[0]); ok {
		os.Exit(runTool(tool, os.Args[1:]))
	}
	command, err := rootCommand().ExecuteC()
	if err == nil {
		return
	}
	failure, ran := errors.AsType[exit](err)
	if !ran {
		fmt.Fprintf(os.Stderr, "%s: %v\nRun '%[1]s --help' for usage.\n", command.CommandPath(), err)
		os.Exit(exitUsage)
	}
	if failure.cause != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", command.CommandPath(), failure.cause)
	}
	os.Exit(failure.code)
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:               "glasslog",
		Short:             "A Kafka-compatible broker that you can see through",
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.Version = versionText()
	root.SetVersionTemplate("{{.Version}}")
	cobra.EnableCommandSorting = false
	root.AddGroup(&cobra.Group{ID: "own", Title: "Commands:"}, &cobra.Group{ID: "tools", Title: "Kafka's tools, with their flags:"})
	root.SetHelpCommandGroupID("own")
	for _, command := range []*cobra.Command{
		configured(serveCommand()),
		usersCommand(),
		clusterCommand(),
		backupCommand(),
		restoreCommand(),
		recoverQuorumCommand(),
		salvageCommand(),
		learnCommand(),
		siteCommand(),
		simCommand(),
		lessonsCommand(),
		versionCommand(),
	} {
		command.GroupID = "own"
		root.AddCommand(command)
	}
	for _, tool := range shell.Commands {
		command := toolCommand(tool)
		command.GroupID = "tools"
		root.AddCommand(command)
	}
	return root
}

// action makes a command's errors failures, as against the usage errors that cobra returns.
func action(run func(args []string) error) func(*cobra.Command, []string) error {
	return func(_ *cobra.Command, args []string) error {
		err := run(args)
		if _, coded := errors.AsType[exit](err); err == nil || coded {
			return err
		}
		return exit{exitFailure, err}
	}
}

// oneArgument accepts exactly one, and says what it is if it is missing.
func oneArgument(what string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("expected one argument, %s, but got %d", what, len(args))
		}
		return nil
	}
}

func noArguments(_ *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("unexpected argument %q", args[0])
	}
	return nil
}
