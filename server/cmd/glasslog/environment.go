package main

import (
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/glasslog/glasslog/internal/core/config"
)

const variablePrefix = "GLASSLOG_"

// configured gives serve the flags of its log, and lets the environment fill in what its command
// line leaves out.
func configured(serve *cobra.Command) *cobra.Command {
	var log logFlags
	log.addTo(serve)
	serve.Long = serve.Short + ".\n\nEach flag and setting can also come from a variable: " +
		"GLASSLOG_NODE_ID for --node-id, GLASSLOG_LOG_RETENTION_HOURS\nfor log.retention.hours. " +
		"The command line overrides the environment, which overrides --config-file."
	parse := serve.PreRunE
	serve.PreRunE = func(command *cobra.Command, args []string) error {
		used, unused, err := applyEnvironment(command.Flags(), os.Environ())
		if err != nil {
			return err
		}
		if err = log.apply(); err == nil {
			// Only a warning, as others set such names too: Kubernetes does for a service called glasslog.
			// The value is left out, in case it is a secret.
			for _, v := range unused {
				slog.Warn("an environment variable has no effect", "variable", v.name, "cause", v.cause)
			}
			err = parse(command, args)
		}
		if err != nil && len(used) > 0 { // the error may name a flag that nobody typed
			return fmt.Errorf("%w (set from the environment: %s)", err, strings.Join(used, ", "))
		}
		return err
	}
	return serve
}

type unusedVariable struct{ name, cause string }

// applyEnvironment sets the flags that were not given, and puts settings ahead of any --config.
func applyEnvironment(flags *pflag.FlagSet, environment []string) (used []string, unused []unusedVariable, err error) {
	var settings []string
	for _, entry := range slices.Sorted(slices.Values(environment)) {
		name, value, _ := strings.Cut(entry, "=")
		rest, ours := strings.CutPrefix(strings.ToUpper(name), variablePrefix)
		if value = strings.TrimSpace(value); !ours || value == "" {
			continue
		}
		words := strings.Split(strings.ToLower(rest), "_")
		flag, setting := flags.Lookup(strings.Join(words, "-")), strings.Join(words, ".")
		switch _, unknown := config.Find(config.StaticScope, setting); {
		case name != variablePrefix+rest:
			unused = append(unused, unusedVariable{name, "it must be in capitals"})
		case rest == "CONFIG":
			unused = append(unused, unusedVariable{name, "each setting has a variable of its own, such as GLASSLOG_NUM_PARTITIONS"})
		case flag != nil && flag.Changed:
		case flag != nil && flag.Name != "help":
			used, err = append(used, name), setFlag(flags, flag, value)
		case unknown != nil:
			unused = append(unused, unusedVariable{name, whyUnknown(flags, name, setting, unknown)})
		default:
			used, settings = append(used, name), append(settings, setting+"="+value)
			_, err = config.Check(config.StaticScope, config.Values{setting: value})
		}
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	given := flags.Lookup("config").Value.(pflag.SliceValue)
	return used, unused, given.Replace(append(settings, given.GetSlice()...))
}

// setFlag takes a flag that may be repeated as a list with commas.
func setFlag(flags *pflag.FlagSet, flag *pflag.Flag, value string) error {
	values := []string{value}
	if flag.Value.Type() == "stringArray" {
		values = strings.Split(value, ",")
	}
	for _, v := range values {
		if err := flags.Set(flag.Name, strings.TrimSpace(v)); err != nil {
			return err
		}
	}
	return nil
}

func whyUnknown(flags *pflag.FlagSet, name, setting string, refusal error) string {
	// Cobra finds near misses among commands, so each variable stands as one.
	known := &cobra.Command{SuggestionsMinimumDistance: 2}
	add := func(name string) {
		variable := variablePrefix + strings.ToUpper(strings.NewReplacer("-", "_", ".", "_").Replace(name))
		known.AddCommand(&cobra.Command{Use: variable, Run: func(*cobra.Command, []string) {}})
	}
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Name != "help" && flag.Name != "config" {
			add(flag.Name)
		}
	})
	for _, s := range config.Settings(config.StaticScope) {
		if s.Name == setting {
			return refusal.Error()
		}
		if !s.Refused() {
			add(s.Name)
		}
	}
	if near := known.SuggestionsFor(name); len(near) > 0 {
		return "serve has no such flag or setting; did you mean " + strings.Join(near[:min(len(near), 3)], " or ") + "?"
	}
	return "it is no flag of serve, and no setting: " + refusal.Error()
}
