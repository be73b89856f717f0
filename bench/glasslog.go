package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// cluster is glasslog's nodes, a process each. The trial's counted processes are theirs, in order.
type cluster struct {
	*kafkaBroker
	web       []string // each node's HTTP address
	openFiles int      // the limit on each, if not 0
	http      http.Client
}

func connectGlasslog(t *trial) (broker, error) { return startCluster(t, 0) }

// startCluster returns once every node is ready.
func startCluster(t *trial, openFiles int) (*cluster, error) {
	c, err := newCluster(t, openFiles)
	if err != nil {
		return nil, err
	}
	return c, c.startAll()
}

func newCluster(t *trial, openFiles int) (*cluster, error) {
	nodes := t.system.nodes
	addresses, err := t.reserveAddresses(2 * nodes)
	if err != nil {
		return nil, err
	}
	b, err := newKafkaBroker(t, addresses[:nodes], nodes)
	if err != nil {
		return nil, err
	}
	t.counted = make([]*process, nodes)
	transport := &http.Transport{DisableKeepAlives: true}
	return &cluster{b, addresses[nodes:], openFiles, http.Client{Transport: transport}}, nil
}

func (c *cluster) startAll() error {
	for node := range c.seeds {
		if err := c.start(node); err != nil {
			return err
		}
	}
	for node := range c.seeds {
		if err := c.awaitReady(node); err != nil {
			return err
		}
	}
	return nil
}

func nodeName(node int) string { return fmt.Sprint("node-", node+1) }

func (c *cluster) dataDir(node int) string { return filepath.Join(c.t.scratch, nodeName(node)) }

// start runs a node, which is numbered from 0 here and from 1 in the cluster.
func (c *cluster) start(node int) (err error) {
	durability := "durability=kafka"
	if c.t.system.syncs {
		durability = "durability=safe"
	}
	args := []string{c.t.binary, "serve", "--data", c.dataDir(node), "--listen", c.seeds[node], "--http", c.web[node], "--config", durability}
	if len(c.seeds) > 1 {
		var peers []string
		for i, address := range c.seeds {
			peers = append(peers, fmt.Sprint(i+1, "@", address))
		}
		args = append(args, "--node-id", fmt.Sprint(node+1), "--peers", strings.Join(peers, ","))
	}
	args = append(args, c.t.serveFlags...)
	if c.openFiles > 0 {
		// With neither -S nor -H it sets both limits, so the node cannot raise its own.
		args = append([]string{"sh", "-c", fmt.Sprintf(`ulimit -n %d && exec "$@"`, c.openFiles), "sh"}, args...)
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env = append(os.Environ(), c.t.serveEnv...)
	c.t.counted[node], err = c.t.start(nodeName(node), cmd)
	return err
}

// restart runs a node that was killed, and returns once it is ready.
func (c *cluster) restart(node int) error {
	if err := c.start(node); err != nil {
		return err
	}
	return c.awaitReady(node)
}

func (c *cluster) awaitReady(node int) error {
	began := time.Now()
	return c.t.retry(time.Millisecond, func() error {
		// Asking less often as the wait grows keeps the error near 1%, and leaves the cores to the node.
		time.Sleep(time.Since(began) / 100)
		_, err := c.get(node, "/readyz")
		return err
	})
}

func (c *cluster) get(node int, path string) (string, error) {
	request, err := http.NewRequestWithContext(c.t.ctx, http.MethodGet, "http://"+c.web[node]+path, nil)
	if err != nil {
		return "", err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s of %s: %s", path, nodeName(node), body)
	}
	return string(body), err
}
