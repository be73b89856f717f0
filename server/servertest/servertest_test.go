package servertest_test

import (
	"context"
	"fmt"
	"net"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/server/client"
	"github.com/glasslog/glasslog/server/servertest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestRecordsOutliveEveryKindOfRestart(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	cluster := servertest.Start(t, 3, "broker.session.timeout.ms=1500")
	addresses := cluster.Addrs()
	options := client.Options{Bootstrap: addresses}
	admin, producer := must(client.NewAdmin(options)), must(client.NewProducer(options))
	defer admin.Close()
	defer func() { _ = producer.Close(ctx) }()

	var want []string
	write := func(value string) (leader int) {
		must(producer.Send(ctx, client.Record{Topic: "t", Value: []byte(value)}))
		want = append(want, value)
		return int(must(admin.Topics(ctx, "t"))[0].Partitions[0].Leader)
	}
	first := write("before")
	cluster.Kill(first)
	if second := write("after a crash"); second == first {
		t.Errorf("broker %d leads while it is down", first)
	}
	cluster.Restart(first)
	second := write("with all back")
	cluster.Stop(second)
	write("after a shutdown")
	for id := 1; id <= 3; id++ {
		cluster.Kill(id)
	}
	cluster.Restart(1, 2, 3)
	write("after all crashed")

	consumer := must(client.NewConsumer(client.Options{Bootstrap: addresses, Settings: map[string]string{"auto.offset.reset": "earliest"}}))
	defer consumer.Close()
	if err := consumer.AssignTopic(ctx, "t"); err != nil {
		t.Fatal(err)
	}
	var got []string
	for len(got) < len(want) {
		for _, message := range must(consumer.Poll(ctx)) {
			got = append(got, string(message.Value))
		}
	}
	if !slices.Equal(got, want) || !slices.Equal(cluster.Addrs(), addresses) {
		t.Errorf("read %q from %v, want %q from %v", got, cluster.Addrs(), want, addresses)
	}
}

func TestClusterEndsWithItsTest(t *testing.T) {
	var addresses []string
	t.Run("inner", func(t *testing.T) { addresses = servertest.Start(t, 4).Addrs() })
	for _, address := range addresses {
		if conn, err := net.Dial("tcp", address); err == nil {
			_ = conn.Close()
			t.Errorf("%s still accepts connections", address)
		}
	}
}

// failing records the failure of a test that is meant to fail.
type failing struct {
	testing.TB
	message chan string
}

func (f failing) Fatalf(format string, args ...any) {
	f.message <- fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func TestMistakesAreNamed(t *testing.T) {
	for want, mistake := range map[string]func(testing.TB){
		"0 brokers is not between 1 and 9": func(t testing.TB) { servertest.Start(t, 0) },
		`"acks" is not name=value`:         func(t testing.TB) { servertest.Start(t, 1, "acks") },
		"Unknown broker config name: nope": func(t testing.TB) { servertest.Start(t, 1, "nope=1") },
		"there is no broker 2":             func(t testing.TB) { servertest.Start(t, 1).Stop(2) },
	} {
		f := failing{t, make(chan string, 1)}
		go func() {
			defer close(f.message)
			mistake(f)
		}()
		if got := <-f.message; !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
