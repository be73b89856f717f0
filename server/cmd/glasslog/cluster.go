package main

import (
	"github.com/spf13/cobra"

	"github.com/glasslog/glasslog/internal/core/shell"
)

func clusterCommand() *cobra.Command {
	command := toolCommand(shell.ClusterCommand())
	command.Short = "Wait for a cluster or check it; even out, drain or forget brokers"
	command.Aliases = nil // it shares only unregister with Kafka's tool of that name
	return command
}
