package shell_test

import (
	"testing"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/sim"
)

func TestPastedCommandsRunInALab(t *testing.T) {
	got, err := sim.New(sim.Options{Seed: 1, Codecs: codec.All}).Run(`
bin/kafka-topics.sh --bootstrap-server kafka-1.example.internal:9092 --create --topic orders --partitions 12
printf 'compression.type = LZ4\r\n' > producer.properties
printf 'order-1001|created\n' | kafka-console-producer --bootstrap-server localhost:9092 --topic orders \
  --producer.config producer.properties --property parse.key=true --property key.separator='|'
/opt/kafka/bin/kafka-console-consumer.sh --bootstrap-server localhost:9092 --topic orders \
  --from-beginning --property print.key=true --property print.partition=true
lab expect ledger.acked == 1
lab expect console.read == 1
`)
	const want = "Created topic orders.\nPartition:6\torder-1001\tcreated\nProcessed a total of 1 messages\n"
	if err != nil || got != want {
		t.Errorf("got %q, %v", got, err)
	}
}
