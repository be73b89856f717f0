package broker

import (
	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/log"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// Salvage cuts the damage out of those logs of a stopped broker that are wanted or, without
// apply, only reports it. It returns how many logs it has read. It blocks.
func Salvage(files disk.FS, wanted func(proto.TopicPartition) bool, apply bool, report func(log.Loss)) (logs int, err error) {
	found, err := log.List(files)
	if err != nil {
		return 0, err
	}
	for _, f := range found {
		if !wanted(f.TopicPartition) {
			continue
		}
		logs++
		losses, err := log.Salvage(files, f.TopicPartition, false)
		if err == nil && apply && len(losses) > 0 {
			if err = forgetCleanStop(files); err != nil {
				return logs, err
			}
			losses, err = log.Salvage(files, f.TopicPartition, true)
		}
		for _, loss := range losses {
			report(loss)
		}
		if err != nil {
			return logs, err
		}
	}
	return logs, nil
}

// forgetCleanStop has the next start count as one that may have lost records.
func forgetCleanStop(files disk.FS) error {
	found, err := readIdentity(files)
	if err != nil || found.CleanEpoch == proto.NoBrokerEpoch {
		return err
	}
	found.CleanEpoch = proto.NoBrokerEpoch
	return disk.WriteJSON(files, identityFile, found)
}
