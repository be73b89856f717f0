package quorum

import (
	"bytes"
	"errors"
	"testing"

	"github.com/glasslog/glasslog/internal/core/disk"
)

func TestWhatIsReadAfterAFailedSyncOutlastsAPowerCut(t *testing.T) {
	r := running(t, 1, 1)
	n := r.nodes[0]
	drive := n.machine.Disk()
	drive.SetFault(func(op disk.Op, _ string) error {
		if op == disk.OpSync {
			return errors.New("input/output error")
		}
		return nil
	})
	n.propose()
	n.wantHalt("input/output error")
	drive.SetFault(nil)
	drive.Crash()
	if _, err := (&logFile{fs: drive.Mount()}).open(); err != nil {
		t.Fatal(err)
	}
	read := n.readLog()
	drive.PowerCut(nil)
	if !bytes.Equal(n.readLog(), read) {
		t.Error("the log that was opened is not the one on the device")
	}
}
