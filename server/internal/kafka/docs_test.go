package kafka_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

func TestTheManualListsWhatIsAdvertised(t *testing.T) {
	page, err := os.ReadFile("../../../docs/clients.md")
	if err != nil {
		t.Fatal(err)
	}
	kafkaNames := strings.NewReplacer("SASL", "Sasl", "ProducerID", "ProducerId", "PartitionAssignments", "PartitionReassignments")
	var want []string
	for _, api := range ok[*kmsg.ApiVersionsResponse](broker(t), 3, &kmsg.ApiVersionsRequest{}).ApiKeys {
		versions := fmt.Sprint(api.MinVersion)
		if api.MaxVersion > api.MinVersion {
			versions += fmt.Sprint(" to ", api.MaxVersion)
		}
		want = append(want, fmt.Sprintf("| %d | %s | %s |", api.ApiKey, kafkaNames.Replace(kmsg.NameForKey(api.ApiKey)), versions))
	}
	got := regexp.MustCompile(`(?m)^\| \d+ \|.*\|`).FindAllString(string(page), -1)
	if table := strings.Join(want, "\n"); strings.Join(got, "\n") != table {
		t.Errorf("the table of API versions in docs/clients.md should be\n%s", table)
	}
}
