//go:build compat

package clients

import (
	"os"
	"testing"
)

const python = "../../.tools/python/bin/python"

func TestPythonClients(t *testing.T) {
	if _, err := os.Stat(python); err != nil {
		t.Fatalf("the Python clients are missing: `make compat` installs them with micromamba: %v", err)
	}
	playScenario(t,
		library{
			name: "confluent-kafka", driver: script{python, "-B", "drivers/confluent_driver.py"},
			codecs: everyCodec, assignors: bothAssignors, createsTopics: true, transacts: true, sendsOffsets: true,
		},
		library{
			name: "kafka-python", driver: script{python, "-B", "drivers/kafka_python_driver.py"},
			codecs: everyCodec, assignors: []string{"range"}, createsTopics: true, transacts: true, sendsOffsets: true,
			writable: withoutNullHeaders,
		},
	)
}
