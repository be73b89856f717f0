package node

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/net/netutil"
)

const (
	readyzLimit    = 2 * time.Second
	webConnections = 1024
)

// Web is an HTTP listener, with limits on what its callers can hold.
type Web struct {
	listener net.Listener
	server   *http.Server
	serving  sync.WaitGroup
}

// ListenWeb binds the address that --http gave.
func ListenWeb(address string, insecure bool) (*Web, error) {
	listener, err := listen("--http", address, 0, insecure)
	if err != nil {
		return nil, err
	}
	return &Web{listener: listener}, nil
}

// Addr is where this machine reaches the listener.
func (w *Web) Addr() string { return localAddress(w.listener) }

// Serve starts answering requests.
func (w *Web) Serve(handler http.Handler, logger *slog.Logger) {
	w.server = &http.Server{
		Handler:        handler,
		ReadTimeout:    10 * time.Second,
		WriteTimeout:   5 * time.Minute, // the course's engine, over a slow link
		IdleTimeout:    time.Minute,
		MaxHeaderBytes: 64 << 10,
		ErrorLog:       slog.NewLogLogger(logger.Handler(), slog.LevelWarn),
	}
	w.serving.Go(func() {
		_ = w.server.Serve(netutil.LimitListener(w.listener, webConnections)) // it retries until Close
	})
}

// Close drops the listener and its connections.
func (w *Web) Close() {
	if w.server != nil {
		_ = w.server.Close() // nothing is left to do if it fails
	}
	_ = w.listener.Close()
	w.serving.Wait()
}

func (g *Group) routes(pages http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), readyzLimit)
		defer cancel()
		if err := g.Ready(ctx); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ready")
	})
	mux.Handle("GET /metrics", g.metrics())
	console := g.console(pages)
	mux.Handle("/console", console)
	mux.Handle("/console/", console)
	if pages != nil {
		mux.Handle("/", pages)
	}
	return mux
}
