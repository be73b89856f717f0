package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/properties"
	"github.com/glasslog/glasslog/server/internal/node"
)

var promises = map[string]string{
	"safe":  "a write confirmed under acks=all survives a power cut on any one machine",
	"kafka": "as in Kafka, writes are confirmed before they are synced, so a power cut can lose confirmed records",
}

type serveFlags struct {
	node.Options
	peers      []string
	settings   []string
	configFile string

	prepared node.Prepared
}

func serveCommand() *cobra.Command {
	var f serveFlags
	command := &cobra.Command{
		Use:     "serve --data DIR",
		Short:   "Run a broker: alone, in a cluster, or as a trial cluster",
		Args:    noArguments,
		PreRunE: func(command *cobra.Command, _ []string) error { return f.parse(command.Flags().Changed) },
		RunE:    action(func([]string) error { return serve(f.Options, f.prepared) }),
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.DataDir, "data", "", "the data `DIR`, created if it is missing")
	flags.StringVar(&f.Listen, "listen", "", "listen on `HOST:PORT` (default: this node's entry in --peers, or 127.0.0.1:9092)")
	flags.StringVar(&f.HTTP, "http", "", "serve the course, /console, /metrics, /healthz and /readyz at `HOST:PORT`")
	flags.StringSliceVar(&f.HTTPHosts, "http-host", nil, "a further host `NAME` that /console and /metrics answer to; may be repeated")
	flags.StringArrayVar(&f.settings, "config", nil, "a broker setting as `KEY=VALUE`; may be repeated")
	flags.StringVar(&f.configFile, "config-file", "", "a properties `FILE` of settings, which --config overrides")
	flags.IntVar(&f.NodeID, "node-id", 0, "this node's id `N` in a cluster, from 1")
	flags.StringSliceVar(&f.peers, "peers", nil, "the cluster's controllers, as `ID@HOST:PORT,...`")
	flags.StringSliceVar(&f.Roles, "roles", nil, "this node's `ROLES` (default: broker,controller)")
	flags.StringVar(&f.Advertise, "advertise", "", "tell clients to use `HOST:PORT` (default: where the node listens)")
	flags.IntVar(&f.Brokers, "brokers", 1, "run a trial cluster of `N` nodes in this process, on consecutive ports")
	for _, file := range f.securityFiles() {
		flags.StringVar(file.path, file.flag, "", file.help)
	}
	flags.BoolVar(&f.Insecure, "insecure", false, "allow listening beyond loopback without --users, and trust every caller")
	return command
}

type fileFlag struct {
	path       *string
	flag, help string
}

func (f *serveFlags) securityFiles() []fileFlag {
	return []fileFlag{
		{&f.TLSCert, "tls-cert", "take only TLS, HTTP included, with the certificate chain in this PEM `FILE`"},
		{&f.TLSKey, "tls-key", "the certificate's private key, as a PEM `FILE`"},
		{&f.TLSCA, "tls-ca", "check other nodes' certificates against this PEM `FILE` (default: the system's)"},
		{&f.UsersFile, "users", "have clients log in as the users in this `FILE`, which glasslog users keeps"},
		{&f.ClusterSecretFile, "cluster-secret-file", "a `FILE` with the secret by which the nodes know each other"},
	}
}

func (f *serveFlags) parse(given func(flag string) bool) (err error) {
	for _, file := range f.securityFiles() {
		// An unset variable in a script must not leave a node open that was meant to be shut.
		if given(file.flag) && *file.path == "" {
			return fmt.Errorf("--%s is empty", file.flag)
		}
	}
	if f.Brokers < 1 {
		return fmt.Errorf("--brokers: %d is below 1", f.Brokers)
	}
	if given("node-id") && f.NodeID < 1 {
		return fmt.Errorf("--node-id: %d is below 1", f.NodeID)
	}
	if f.Peers, err = parsePeers(f.peers); err != nil {
		return err
	}
	if given("peers") && len(f.Peers) == 0 {
		return errors.New("--peers is empty")
	}
	f.Config = config.Values{}
	if given("config-file") {
		if f.Config, err = readSettings(f.configFile); err != nil {
			return fmt.Errorf("--config-file %s: %w", f.configFile, err)
		}
	}
	for _, setting := range f.settings {
		name, value, ok := strings.Cut(setting, "=")
		if name = strings.TrimSpace(name); !ok || name == "" {
			return fmt.Errorf("--config: %q is not KEY=VALUE", setting)
		}
		f.Config[name] = value
	}
	node.LimitMemory()
	f.Logger = slog.Default()
	f.prepared, err = node.Prepare(f.Options)
	return err
}

func parsePeers(entries []string) (map[int]string, error) {
	peers := map[int]string{}
	for _, entry := range entries {
		digits, address, ok := strings.Cut(strings.TrimSpace(entry), "@")
		id, err := strconv.Atoi(digits)
		if !ok || err != nil {
			return nil, fmt.Errorf("--peers: %q is not ID@HOST:PORT", entry)
		}
		if _, taken := peers[id]; taken {
			return nil, fmt.Errorf("--peers: node %d is named twice", id)
		}
		peers[id] = address
	}
	return peers, nil
}

func readSettings(path string) (config.Values, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, properties.MaxBytes+1))
	if err != nil {
		return nil, err
	}
	return properties.Parse(data)
}

func serve(options node.Options, prepared node.Prepared) error {
	signal.Ignore(syscall.SIGPIPE) // losing the reader of its log must not end a broker
	signalled := firstSignal()
	var pages http.Handler
	if options.HTTP != "" {
		pages = courseHandler()
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	group, err := prepared.Start(ctx, pages)
	if err != nil {
		return err
	}
	for _, n := range group.Nodes() {
		fmt.Printf("Node %d is at %s\n", n.ID, n.Address)
	}
	if address := group.HTTPAddr(); address != "" {
		announcePages(address, options.TLSCert != "")
	}
	if options.Insecure && options.UsersFile == "" {
		fmt.Println("With --insecure, anyone who can reach this node can read, write and delete everything.")
	}
	go announceReady(ctx, group)
	select {
	case <-group.Done():
	case <-signalled:
		fmt.Println("Shutting down. A second signal ends the process at once.")
	}
	cancel()
	return group.Close()
}

func announceReady(ctx context.Context, group *node.Group) {
	if group.WaitReady(ctx) != nil {
		return
	}
	durability, err := group.Durability(ctx)
	switch {
	case err != nil:
	case durability == "":
		fmt.Println("Ready, as a controller.")
	default:
		fmt.Printf("Ready. durability=%s: %s.\n", durability, promises[durability])
	}
}
