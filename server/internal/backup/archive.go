// Package backup copies a running cluster into one file, and makes a data directory from that.
//
// The file is a tar archive: a header, runs of record batches, a manifest, and the SHA-256 of all that.
// The manifest comes last because the copy is made in rounds, and the last round decides what it holds.
package backup

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"time"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

const (
	formatVersion = 1

	headerName   = "glasslog-backup.json"
	recordsDir   = "records"
	manifestName = "manifest.json"
	sumName      = "sha256"

	// maxEntryBytes is above the largest batch, and the manifest of the largest cluster.
	maxEntryBytes = 300 << 20
)

var (
	errCutOff  = errors.New("the backup is cut off")
	errDamaged = errors.New("the backup is damaged")
)

type header struct {
	Version int `json:"version"`
}

// Manifest is the cluster at the moment of the backup.
type Manifest struct {
	ClusterID string    `json:"cluster_id"`
	Time      time.Time `json:"time"`
	// Defaults are the cluster's dynamic settings.
	Defaults config.Values `json:"defaults"`
	Brokers  []Broker      `json:"brokers"`
	Topics   []Topic       `json:"topics"`
}

// Broker is the settings of one broker that was in service.
type Broker struct {
	ID       proto.NodeID  `json:"id"`
	Settings config.Values `json:"settings"`
	StartUp  config.Values `json:"start_up"`
}

// Topic has its partitions by number.
type Topic struct {
	Name string `json:"name"`
	ID   string `json:"id"`
	// Settings are the topic's own, and Inherited those that it took from the brokers' start-up settings.
	Settings   config.Values `json:"settings"`
	Inherited  config.Values `json:"inherited"`
	Partitions []Partition   `json:"partitions"`
}

// Partition is the offsets that the backup covers.
type Partition struct {
	Start       record.Offset `json:"start"`
	End         record.Offset `json:"end"`
	LeaderEpoch record.Epoch  `json:"leader_epoch"`
	Replicas    int           `json:"replicas"`
}

// Summary is a line for the operator.
func (m *Manifest) Summary() string {
	partitions, offsets := 0, record.Offset(0)
	for _, topic := range m.Topics {
		partitions += len(topic.Partitions)
		for _, p := range topic.Partitions {
			offsets += p.End - p.Start
		}
	}
	return fmt.Sprintf("cluster %s at %s; topics: %d, partitions: %d, offsets: %d",
		m.ClusterID, m.Time.UTC().Format(time.RFC3339), len(m.Topics), partitions, offsets)
}

func recordsName(id proto.PartitionID, base record.Offset) string {
	return fmt.Sprintf("%s/%s/%d/%020d.log", recordsDir, id.TopicID, id.Partition, base)
}

// The sum is needed because no batch's CRC covers its offset, or shows that another is missing.
func addToSum(sum hash.Hash, name string, data []byte) {
	fmt.Fprintf(sum, "%s %d\n", name, len(data))
	sum.Write(data)
}

func sumText(sum hash.Hash) []byte { return fmt.Appendf(nil, "%x\n", sum.Sum(nil)) }

type archiveWriter struct {
	tar *tar.Writer
	sum hash.Hash
}

func newArchiveWriter(w io.Writer) (*archiveWriter, error) {
	a := &archiveWriter{tar.NewWriter(w), sha256.New()}
	return a, a.addJSON(headerName, header{formatVersion})
}

func (a *archiveWriter) add(name string, data []byte) error {
	addToSum(a.sum, name, data)
	if err := a.tar.WriteHeader(&tar.Header{Name: name, Size: int64(len(data)), Mode: 0o600, ModTime: time.Now()}); err != nil {
		return err
	}
	_, err := a.tar.Write(data)
	return err
}

func (a *archiveWriter) addJSON(name string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return a.add(name, append(data, '\n'))
}

func (a *archiveWriter) finish(manifest *Manifest) error {
	if err := a.addJSON(manifestName, manifest); err != nil {
		return err
	}
	if err := a.add(sumName, sumText(a.sum)); err != nil {
		return err
	}
	return a.tar.Close()
}

// readArchive gives each run of batches to records, and returns the manifest only if all was whole.
func readArchive(r io.Reader, records func(name string, batches []byte) error) (*Manifest, error) {
	entries, sum := tar.NewReader(r), sha256.New()
	name, data, err := readEntry(entries)
	var first header
	switch {
	case err != nil && !errors.Is(err, errDamaged) && !errors.Is(err, errCutOff):
		return nil, err
	case err != nil || name != headerName || json.Unmarshal(data, &first) != nil:
		return nil, errors.New("it does not start as a glasslog backup does; if it is compressed, pipe it through its decompressor")
	case first.Version != formatVersion:
		return nil, fmt.Errorf("the backup has format %d, and this glasslog reads format %d", first.Version, formatVersion)
	}
	for name != manifestName {
		addToSum(sum, name, data)
		if name, data, err = readEntry(entries); err == nil && name != manifestName {
			err = records(name, data)
		}
		if err != nil {
			return nil, err
		}
	}
	addToSum(sum, name, data)
	if name, stored, err := readEntry(entries); err != nil {
		return nil, err
	} else if name != sumName || !bytes.Equal(stored, sumText(sum)) {
		return nil, fmt.Errorf("%w: its checksum is wrong", errDamaged)
	}
	manifest := &Manifest{}
	if err := json.Unmarshal(data, manifest); err != nil {
		return nil, fmt.Errorf("%w: %s: %w", errDamaged, manifestName, err)
	}
	return manifest, nil
}

func readEntry(entries *tar.Reader) (name string, data []byte, err error) {
	entry, err := entries.Next()
	if err == nil && entry.Size > maxEntryBytes {
		return "", nil, fmt.Errorf("%w: an entry claims %d bytes", errDamaged, entry.Size)
	} else if err == nil {
		name, data = entry.Name, make([]byte, entry.Size)
		_, err = io.ReadFull(entries, data)
	}
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		err = fmt.Errorf("%w: it ends before its checksum", errCutOff)
	case errors.Is(err, tar.ErrHeader):
		err = fmt.Errorf("%w: %w", errDamaged, err)
	}
	return name, data, err
}
