//go:build linux

package main

import (
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"testing"
	"testing/synctest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// pipeEnds has every call come from node 1, and leads it into a pipe.
type pipeEnds struct{ far net.Conn }

func (pipeEnds) caller(net.Conn) (party, bool)  { return 1, true }
func (p pipeEnds) dial(party) (net.Conn, error) { return p.far, nil }

// listen gathers what arrives. Its result may be read after synctest.Wait.
func listen(conn net.Conn) *string {
	heard := new(string)
	go func() {
		for letter := make([]byte, 1); ; *heard += string(letter) {
			if _, err := conn.Read(letter); errors.Is(err, io.EOF) {
				*heard += "$"
				return
			}
		}
	}()
	return heard
}

func TestACutHoldsOneDirectionUntilItHeals(t *testing.T) {
	for reset, want := range map[bool]string{false: "ab", true: "a$"} {
		synctest.Test(t, func(t *testing.T) {
			one, near := net.Pipe()
			two, far := net.Pipe()
			n := newNetwork(pipeEnds{far})
			defer n.close()
			go n.connect(near, 2)
			atOne, atTwo := listen(one), listen(two)
			say := func(conn net.Conn, text string) {
				_, err := io.WriteString(conn, text)
				must(t, err)
				synctest.Wait()
			}
			say(one, "a")
			n.cut(link{1, 2})
			say(one, "b")
			say(two, "c")
			if *atTwo != "a" || *atOne != "c" {
				t.Errorf("during the cut, node 1 has %q and node 2 has %q", *atOne, *atTwo)
			}
			n.heal(reset)
			if synctest.Wait(); *atTwo != want {
				t.Errorf("with reset %t, node 2 has %q, not %q", reset, *atTwo, want)
			}
		})
	}
}

func TestACallerIsKnownByItsProcess(t *testing.T) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	c := &cluster{nodes: []*node{{id: 1}, {id: 2}}}
	callFrom := func(ip net.IP) (party, bool) {
		dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: ip}}
		out, err := dialer.DialContext(t.Context(), "tcp4", listener.Addr().String())
		must(t, err)
		defer out.Close()
		in, err := listener.Accept()
		must(t, err)
		defer in.Close()
		return c.caller(in)
	}
	if who, known := callFrom(clientIP); !known || who != clients {
		t.Errorf("a client is taken for %v (known: %t)", who, known)
	}
	if who, known := callFrom(nil); known {
		t.Errorf("a stranger is taken for %v", who)
	}
	self, err := os.FindProcess(os.Getpid())
	must(t, err)
	c.nodes[1].life.Store(&life{Cmd: &exec.Cmd{Process: self}})
	if who, known := callFrom(nil); !known || who != 2 {
		t.Errorf("node 2 is taken for %v (known: %t)", who, known)
	}
}
