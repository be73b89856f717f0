package transport

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"syscall"
	"time"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/wire"
)

// tlsAlert is what a Kafka broker answers a client in plain text. Clients know it, and name the cause.
const tlsAlert = "\x15\x03\x03\x00\x02\x02\x50"

var errPlainText = &proto.Error{
	Code:    proto.AuthenticationFailed,
	Message: "This node takes only TLS: a client needs security.protocol=SASL_SSL or SSL, and a node needs --tls-cert.",
}

// encrypted is a connection under TLS. A write that times out cannot be resumed there, so each
// chunk gets its own deadline beforehand.
type encrypted struct {
	*tls.Conn
	stall time.Duration
}

func (c encrypted) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		if written > 0 {
			_ = c.SetWriteDeadline(time.Now().Add(c.stall)) // a dead socket fails the write
		}
		var n int
		n, err = c.Conn.Write(p[written:min(len(p), written+chunkBytes)])
		written += n
	}
	return written, err
}

// secure does the TLS handshake, if the node has a certificate.
func (c *inbound) secure() bool {
	if c.server.tls == nil {
		return true
	}
	deadline := time.Now().Add(c.server.Limits.Handshake)
	if !c.setReadDeadline(deadline) || c.socket.SetWriteDeadline(deadline) != nil {
		return false
	}
	conn := tls.Server(c.socket, c.server.tls)
	err := conn.Handshake()
	header, plain := errors.AsType[tls.RecordHeaderError](err)
	switch plain = plain && header.Conn != nil; {
	case err == nil:
		c.stream = encrypted{conn, c.server.Limits.Stall}
	case plain && string(header.RecordHeader[:len(wire.Magic)]) == wire.Magic:
		c.finish(errPlainText)
		c.write()
		c.linger()
	case plain:
		c.warn("closed a connection", "cause", errPlainText)
		_, _ = io.WriteString(c.socket, tlsAlert)
	case !errors.Is(err, io.EOF) && c.is(open): // a probe of the port is not worth a line
		c.warn("a TLS handshake failed", "cause", err)
	}
	return err == nil
}

// secure does the client's side of the TLS handshake, if there is to be one.
func (c *Outbound) secure(socket net.Conn) (net.Conn, error) {
	host, _, _ := net.SplitHostPort(c.address)
	config := c.Credentials.TLS(host)
	if config == nil {
		return socket, nil
	}
	conn := tls.Client(socket, config)
	err := conn.Handshake()
	untrusted, lasting := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case lasting:
		return nil, &proto.Error{Code: proto.AuthenticationFailed, Message: fmt.Sprintf("The node's certificate is not trusted: %v", untrusted.Err)}
	case errors.Is(err, io.EOF), errors.Is(err, syscall.ECONNRESET):
		return nil, errors.New("the node closed it during the TLS handshake, as one without --tls-cert does")
	case err != nil:
		return nil, fmt.Errorf("the TLS handshake failed: %w", err)
	}
	return encrypted{conn, dialStall}, nil
}
