package node

import (
	"net"
	"testing"
)

func TestHeartbeatsFollowTheSession(t *testing.T) {
	for _, c := range []struct {
		given              map[string]string
		session, heartbeat string
	}{
		{nil, "3000", "500"},
		{map[string]string{sessionSetting: "600"}, "600", "100"},
		{map[string]string{sessionSetting: "18000"}, "18000", "500"},
		{map[string]string{sessionSetting: "9000", heartbeatSetting: "4000"}, "9000", "4000"},
	} {
		p, err := newPlan(Options{DataDir: "data", Config: c.given})
		if err != nil {
			t.Fatal(err)
		}
		if p.static[sessionSetting] != c.session || p.static[heartbeatSetting] != c.heartbeat || p.static["durability"] != "safe" {
			t.Errorf("%v gave %v", c.given, p.static)
		}
	}
}

// boundTo stands for a listener, so that no test has to open one beyond loopback.
type boundTo struct {
	net.Listener
	address *net.TCPAddr
}

func (b boundTo) Addr() net.Addr { return b.address }

func TestAdvertisedAddress(t *testing.T) {
	for want, options := range map[string]Options{
		"127.0.0.1:9092": {},
		"[::1]:7000":     {Listen: "[::1]:7000"},
		"this-host:7000": {Listen: "0.0.0.0:7000", Insecure: true},
		"b:7001":         {Listen: ":7000", Insecure: true, NodeID: 2, Peers: map[int]string{1: "a:7001", 2: "b:7001"}},
		"outside:19094":  {Advertise: "outside:19092", Brokers: 3},
	} {
		options.DataDir = "data"
		p, err := newPlan(options)
		if err != nil {
			t.Fatal(err)
		}
		bound, err := resolve("--listen", p.Listen, p.Insecure)
		if err != nil {
			t.Fatal(err)
		}
		if bound.IP == nil {
			bound.IP = net.IPv6unspecified
		}
		if got := p.advertised(p.Brokers-1, boundTo{address: bound}, "this-host"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
