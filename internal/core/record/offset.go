package record

// Offset is a record's position in its partition.
type Offset int64

// Epoch is a leader epoch: it rises each time a partition's leader changes.
type Epoch int32

// Kafka's marks for "none".
const (
	NoOffset Offset = -1
	NoEpoch  Epoch  = -1
)

// EpochStart is the first offset written under a leader epoch.
type EpochStart struct {
	Epoch Epoch  `json:"epoch" msgpack:"epoch"`
	Start Offset `json:"start" msgpack:"start"`
}
