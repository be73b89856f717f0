package node

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/core/proto"
)

func TestDoubtAboutAdvertised(t *testing.T) {
	resolve := func(host string) []netip.Addr {
		address, err := netip.ParseAddr(map[string]string{"localhost": "127.0.0.1", "here": "192.0.2.1", "there": "192.0.2.2"}[host])
		if err != nil {
			return nil
		}
		return []netip.Addr{address}
	}
	for _, tc := range []struct{ advertised, bound, peer, want string }{
		{"localhost:9092", "127.0.0.1:9092", "", ""},
		{"localhost:9092", "127.0.0.1:9092", "localhost:9093", ""},
		{"here:9092", "0.0.0.0:9092", "there:9092", ""},
		{"here:19092", "0.0.0.0:9092", "", ""},
		{"nowhere:9092", "0.0.0.0:9092", "", "does not resolve"},
		{"localhost:9092", "0.0.0.0:9092", "", "their own loopback"},
		{"localhost:9092", "127.0.0.1:9092", "there:9092", "connect to themselves"},
		{"here:9092", "127.0.0.1:9092", "", "listens only on 127.0.0.1:9092"},
		{"localhost:9093", "127.0.0.1:9092", "", "nothing answers on 9093"},
	} {
		got := doubtAbout(tc.advertised, netip.MustParseAddrPort(tc.bound), []proto.Node{{Address: tc.peer}}, resolve)
		if !strings.Contains(got, tc.want) || tc.want == "" && got != "" {
			t.Errorf("%+v: got %q", tc, got)
		}
	}
}
