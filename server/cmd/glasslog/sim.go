package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/share"
)

// maxScriptBytes only ends the reading of an endless input; the lab's own limit is lower.
const maxScriptBytes = 8 << 20

func simCommand() *cobra.Command {
	var seed, swarm uint64
	var asJSON bool
	command := &cobra.Command{
		Use:   "sim [--seed N] [--json] (FILE|- | --swarm N)",
		Short: "Run a lab script in the simulator",
		Long:  "Run a lab script in the simulator. It exits with 0, with 1 if an expect fails, or with 2 on a script error.",
		Args: func(command *cobra.Command, args []string) error {
			if !command.Flags().Changed("swarm") {
				return oneArgument("a script's file or - for standard input")(command, args)
			}
			if swarm == 0 {
				return errors.New("--swarm needs at least one seed")
			}
			return noArguments(command, args)
		},
	}
	command.RunE = action(func(args []string) error {
		if swarm > 0 {
			return hunt(seed, swarm, asJSON)
		}
		return simulate(args[0], seed, command.Flags().Changed("seed"), asJSON)
	})
	command.Flags().Uint64Var(&swarm, "swarm", 0, "run `N` random scripts of faults, from --seed on, and exit with 1 if any breaks a promise")
	command.Flags().Uint64Var(&seed, "seed", 1, "the seed `N` of the run; an exported script has its own default")
	command.Flags().BoolVar(&asJSON, "json", false, "print one object with the trace hash, the ledger and the output")
	return command
}

func simulate(path string, seed uint64, seedGiven, asJSON bool) error {
	script, err := readScript(path)
	if err != nil {
		return exit{exitUsage, err}
	}
	// The lab has its own words for a script that is too long.
	exported, err := share.ReadFile(script[:min(len(script), share.MaxFileBytes)], seed)
	if err != nil {
		return exit{exitUsage, err}
	}
	if !seedGiven {
		seed = exported.Seed
	}
	options := sim.Options{Seed: seed, Codecs: codec.All}
	if !asJSON {
		options.Output = os.Stdout
	}
	lab := sim.New(options)
	_, err = lab.Run(script)
	var unwritten error
	if asJSON {
		unwritten = printJSON(lab.Result())
	}
	if err != nil {
		err = exit{sim.ExitCode(err), err}
	}
	return cmp.Or(err, unwritten)
}

func readScript(path string) (string, error) {
	source := os.Stdin
	if path != "-" {
		var err error
		if source, err = os.Open(path); err != nil {
			return "", err
		}
		defer source.Close()
	}
	script, err := io.ReadAll(io.LimitReader(source, maxScriptBytes))
	return string(script), err
}

func printJSON(value any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
