// Package recovery makes a new cluster of what is left when most controllers have lost their disks.
//
// The survivor's metadata may lack the last changes, so nothing that could destroy records is done on its
// word. Logs that it does not account for are set aside, cleanup is paused, and each partition waits for all
// of its replicas and is led by the longest. Leader epochs and producer ids leap over any that were handed
// out unseen, and the cluster gets a new id, which shuts out every directory that has not been converted.
package recovery

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/broker"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/datadir"
	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/log"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/quorum"
	"github.com/glasslog/glasslog/internal/core/record"
)

const (
	// FileName is where the survivor keeps the new cluster's first log, for the other directories.
	FileName = "__metadata/recovered.log"

	// epochLeap is more elections of one partition than a controller can have missed.
	epochLeap = 1 << 20
	// offsetLeap does the same for brokers' epochs, which are offsets in the metadata log. A leader that
	// had heard from an old broker with a higher epoch would ignore its replacement.
	offsetLeap = 1 << 32
)

// Plan is what would become of one directory.
type Plan struct {
	// Old is the directory's own metadata log, or nil if it is only a broker's.
	Old *quorum.Stored
	// New is the recovered cluster's first log, and Image the metadata in it.
	New   *quorum.Stored
	Image *metadata.Image
	// Strays are the logs that the metadata does not place here.
	Strays []log.Found
	// Absent are the partitions of which the directory has no log.
	Absent []proto.TopicPartition

	dir     *datadir.Dir
	encoded []byte
}

// Lead plans a new cluster that starts from the metadata in dir.
func Lead(dir *datadir.Dir, random *rand.Rand, now time.Time) (*Plan, error) {
	old, err := readLog(dir.FS)
	switch {
	case err != nil:
		return nil, err
	case old == nil:
		return nil, errors.New("it has no metadata log, so it is not a controller's; a broker's directory takes --join")
	case len(old.Voters) == 1 && old.Voters[0].DirectoryID == dir.ID:
		return nil, errors.New("this controller is the only voter, so it has a quorum: start it")
	}
	if err := quorum.CheckNotSuperseded(dir.FS); err != nil {
		return nil, err
	}
	// An attempt that was cut short may have tied the broker to the id that it drew.
	if encoded, err := disk.ReadFile(dir.FS, FileName); err == nil {
		if begun, err := quorum.Parse(encoded); err == nil && slices.Contains(begun.Supersedes, old.ClusterID) {
			return plan(dir, old, encoded)
		}
	}
	image, err := replay(old)
	if err != nil {
		return nil, err
	} else if image.Cluster.ID.IsZero() {
		return nil, errors.New("this controller had not copied the metadata yet: use another, or a backup")
	}
	origin := quorum.Origin{
		ClusterID: proto.NewUUID(random), Supersedes: append(old.Supersedes, old.ClusterID), Offset: old.Offset + offsetLeap,
		Founder: proto.Voter{Node: proto.Node{ID: dir.Node}, DirectoryID: dir.ID}, Seats: old.Seats,
	}
	if at := slices.IndexFunc(old.Seats, func(seat proto.Node) bool { return seat.ID == dir.Node }); at >= 0 {
		origin.Founder.Node = old.Seats[at]
	}
	if err := distrust(image, origin.ClusterID, now); err != nil {
		return nil, err
	}
	origin.State = metadata.Encode(image.Snapshot())
	return plan(dir, old, origin.Log())
}

// Join plans to bring another directory of the old cluster into the one that Lead made.
func Join(dir *datadir.Dir, recovered []byte) (*Plan, error) {
	old, err := readLog(dir.FS)
	if err != nil {
		return nil, err
	}
	return plan(dir, old, recovered)
}

func readLog(files disk.FS) (*quorum.Stored, error) {
	data, err := disk.ReadFile(files, quorum.FileName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return quorum.Parse(data)
}

func replay(stored *quorum.Stored) (*metadata.Image, error) {
	image := metadata.NewImage()
	for _, change := range stored.Changes {
		records, err := metadata.Decode(change)
		if err != nil {
			return nil, err
		}
		if err := applyAll(image, records); err != nil {
			return nil, err
		}
	}
	return image, nil
}

func applyAll(image *metadata.Image, records []metadata.Record) error {
	for _, r := range records {
		if err := image.Apply(r); err != nil {
			return err
		}
	}
	return nil
}

// distrust takes out of image whatever may have changed unseen and would be unsafe to act on.
func distrust(image *metadata.Image, cluster proto.UUID, now time.Time) error {
	defaults := append(image.Overrides(metadata.ClusterResource).List(), proto.ConfigValue{Name: config.PauseSetting, Value: "true"})
	records := []metadata.Record{
		{Cluster: &metadata.Cluster{ID: cluster, Shared: image.Cluster.Shared}},
		{ProducerIDs: UnusedProducerIDs(image.ProducerIDs.Next, now)},
		{Configs: &metadata.Configs{Resource: metadata.ClusterResource, Values: defaults}},
	}
	for _, was := range image.Brokers() {
		records = append(records, metadata.Record{Broker: Awaited(was.Node)})
	}
	for _, topic := range image.Topics() {
		for _, was := range topic.Partitions {
			epoch, err := UnusedEpoch(was.LeaderEpoch)
			if err != nil {
				return err
			}
			p := *was
			p.LeaderEpoch = epoch
			p.Leader, p.ISR, p.ELR, p.LastKnownELR = proto.NoNode, nil, nil, slices.Sorted(slices.Values(p.Replicas))
			records = append(records, metadata.Record{Partition: &p})
		}
	}
	return applyAll(image, records)
}

// Awaited is the record of a broker that has yet to register with a new cluster.
func Awaited(node proto.Node) *metadata.Broker {
	return &metadata.Broker{Node: node, Fenced: true, ShutDown: true}
}

// UnusedEpoch is above any leader epoch that has followed known.
func UnusedEpoch(known record.Epoch) (record.Epoch, error) {
	if known < 0 || known > math.MaxInt32-2*epochLeap {
		return 0, fmt.Errorf("the leader epoch %d leaves no room for a higher one", known)
	}
	return known + epochLeap, nil
}

// UnusedProducerIDs starts above any id that has followed known. Ids are used up more slowly than
// microseconds, so the clock also keeps apart two clusters that come from the same remains.
func UnusedProducerIDs(known record.ProducerID, now time.Time) *metadata.ProducerIDs {
	return &metadata.ProducerIDs{Next: max(known+1<<40, record.ProducerID(now.UnixMicro()))}
}

func plan(dir *datadir.Dir, old *quorum.Stored, encoded []byte) (p *Plan, err error) {
	p = &Plan{Old: old, dir: dir, encoded: encoded}
	if p.New, err = quorum.Parse(encoded); err != nil {
		return nil, fmt.Errorf("the file to join is not a sound copy of %s: %w", FileName, err)
	} else if len(p.New.Supersedes) == 0 {
		return nil, fmt.Errorf("the file to join is an ordinary metadata log: use the survivor's %s", FileName)
	}
	if err := p.checkLineage(); err != nil {
		return nil, err
	}
	if p.Image, err = replay(p.New); err != nil {
		return nil, err
	}
	found, err := log.List(dir.FS)
	held := map[proto.TopicPartition]bool{}
	for _, f := range found {
		topic := p.Image.Topic(f.Topic)
		state := topic.Partition(f.Partition)
		if held[f.TopicPartition] = state != nil && log.MayBelong(f.TopicID, topic.ID) && slices.Contains(state.Replicas, dir.Node); !held[f.TopicPartition] {
			p.Strays = append(p.Strays, f)
		}
	}
	for _, topic := range p.Image.Topics() {
		for _, state := range topic.Partitions {
			if name := (proto.TopicPartition{Topic: topic.Name, Partition: state.Partition}); !held[name] {
				p.Absent = append(p.Absent, name)
			}
		}
	}
	return p, err
}

// checkLineage refuses a stranger, and a directory that is converted already and may have voted since.
func (p *Plan) checkLineage() error {
	cluster, err := broker.ClusterOf(p.dir.FS)
	if p.Old != nil {
		cluster = p.Old.ClusterID
	}
	switch from := p.New.Supersedes[len(p.New.Supersedes)-1]; {
	case err != nil:
		return err
	case cluster == p.New.ClusterID:
		return errors.New("it belongs to the recovered cluster already: start it")
	case cluster.IsZero():
		return errors.New("it does not say which cluster it belongs to; an empty directory needs no conversion")
	case cluster != from:
		return fmt.Errorf("it belongs to cluster %s, and the one that was recovered is %s", cluster, from)
	}
	return nil
}

// Execute converts the directory. If it is cut short, it can be planned and executed again.
func (p *Plan) Execute() error {
	files := p.dir.FS
	if p.Old != nil {
		if err := disk.WriteFile(files, FileName, p.encoded); err != nil {
			return err
		}
	}
	for _, stray := range p.Strays {
		if _, err := log.SetAside(files, stray); err != nil {
			return err
		}
	}
	if err := broker.Rehome(files, p.New.ClusterID); err != nil || p.Old == nil {
		return err
	}
	return quorum.Install(files, p.encoded, "."+p.Old.ClusterID.String())
}
