package main

import (
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/shell"
	"github.com/glasslog/glasslog/server/internal/auth"
	"github.com/glasslog/glasslog/server/internal/loop"
)

func toolCommand(tool shell.Command) *cobra.Command {
	command := &cobra.Command{
		Use:                tool.Name,
		Aliases:            []string{"kafka-" + tool.Name, "kafka-" + tool.Name + ".sh"},
		Short:              tool.Summary,
		DisableFlagParsing: true,
		RunE:               func(_ *cobra.Command, args []string) error { return exit{code: runTool(tool, args)} },
	}
	command.SetHelpFunc(func(*cobra.Command, []string) { runTool(tool, []string{"--help"}) })
	return command
}

func runTool(tool shell.Command, args []string) (exitCode int) {
	t := &terminal{loop: loop.New(loop.Options{}), interrupt: firstSignal()}
	defer t.loop.Close()
	return tool.Run(&shell.Session{
		Driver: t,
		Stdin:  t,
		Stdout: os.Stdout,
		Stderr: os.Stderr,
		Open:   func(name string) (io.ReadCloser, error) { return os.Open(name) },
		Codecs: codec.All,
		Secure: t.secure,
		Prompt: term.IsTerminal(int(os.Stdin.Fd())),
	}, args)
}

// firstSignal yields one value, at the first SIGINT or SIGTERM. The next ends the process.
func firstSignal() <-chan struct{} {
	signals, first := make(chan os.Signal, 1), make(chan struct{}, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		signal.Stop(signals)
		first <- struct{}{}
	}()
	return first
}

// terminal is a tool's driver and its standard input. An interrupt ends whichever of the two
// the tool is waiting for, and the tool then winds up.
type terminal struct {
	loop        *loop.Loop
	credentials auth.Credentials
	interrupt   <-chan struct{}
	buffer      []byte
	ended       bool
}

func (t *terminal) Await(start func(host.Env, func())) error {
	env := t.loop.With(t.credentials)
	return t.loop.AwaitUnless(t.interrupt, func(_ host.Env, finish func()) { start(env, finish) })
}

func (t *terminal) secure(values config.Values) (rest config.Values, err error) {
	t.credentials, rest, err = auth.ClientCredentials(values)
	return rest, err
}

func (t *terminal) Read(p []byte) (int, error) {
	if t.ended {
		return 0, shell.ErrInterrupted
	}
	// A read of standard input cannot be cancelled, so it gets a buffer that it may keep.
	if len(t.buffer) < len(p) {
		t.buffer = make([]byte, len(p))
	}
	var n int
	result := make(chan error, 1)
	go func() {
		var err error
		n, err = os.Stdin.Read(t.buffer[:len(p)])
		result <- err
	}()
	select {
	case err := <-result:
		return copy(p, t.buffer[:n]), err
	case <-t.interrupt:
		t.ended = true
		return 0, shell.ErrInterrupted
	}
}
