package sim

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/disk"
)

// damageRig is a lab whose broker 1 has been stopped with a file of every kind on its disk.
type damageRig struct {
	*Lab
	t    *testing.T
	disk *disk.Memory
}

func (r damageRig) run(script string) string {
	r.t.Helper()
	output, err := r.Run(script)
	if err != nil {
		logs, _ := r.Run("logs | tail -n 12")
		r.t.Fatalf("%v\n%s%s", err, output, logs)
	}
	return output
}

func (r damageRig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func newDamageRig(t *testing.T, seed uint64, replicas string) damageRig {
	r := damageRig{Lab: New(Options{Seed: seed, Codecs: codec.All}), t: t}
	r.run(`lab cluster --config durability=safe --config transaction.state.log.num.partitions=1
		kafka-topics.sh --create --topic t --replica-assignment ` + replicas + `
		lab produce p --topic t --count 20 --rate 100 --size 5000; lab until ledger.acked == 20
		lab produce x --topic t --count 3 --txn --abort; lab until client.x.up == 0
		lab produce q --topic t --count 5; lab until client.q.acked == 5
		echo '{"version":1,"partitions":[{"topic":"t","partition":0,"offset":12}]}' > cut
		kafka-delete-records.sh --offset-json-file cut
		lab stop 1; lab until broker.1.up == 0`)
	r.disk = r.cluster().brokers[0].machine.Disk()
	return r
}

// files lists the names in a directory that end in a suffix.
func (r damageRig) files(dir, suffix string) (names []string) {
	entries, err := r.disk.Peek().List(dir)
	r.must(err)
	for _, entry := range entries {
		if !entry.IsDir && strings.HasSuffix(entry.Name, suffix) {
			names = append(names, path.Join(dir, entry.Name))
		}
	}
	return names
}

func (r damageRig) read(name string) []byte {
	data, err := disk.ReadFile(r.disk.Peek(), name)
	r.must(err)
	return data
}

const readCommitted = "kafka-console-consumer.sh --topic t --partition 0 --offset 12 --isolation-level read_committed --timeout-ms 1000"

func TestEveryFileWithoutRecordsCanBeLostOrDamaged(t *testing.T) {
	const segment = "t-0/00000000000000000000.log"
	first := newDamageRig(t, 1, "1")
	names := slices.DeleteFunc(slices.Concat(first.files(".", ""), first.files("t-0", "")), func(name string) bool {
		return name == segment || name == "format.json"
	})
	for _, kind := range []string{".seek", "recovery-point", ".producers", "aborted-transactions", "watermarks.json", "broker.json", "bounds", "partition.metadata"} {
		if !slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(name, kind) }) {
			t.Fatalf("no %s among %v", kind, names)
		}
	}
	const check = "lab start 1; lab until broker.1.ready == 1; lab until partition.t-0.leader == 1; lab until partition.t-0.lso == 29\n" + readCommitted
	want := first.run(check)
	if !strings.Contains(want, "q-5") || strings.Contains(want, "x-1") {
		t.Fatalf("without damage: %.300s", want)
	}
	harms := map[string]func(r damageRig, name string){
		"removed": func(r damageRig, name string) { r.must(r.disk.Mount().Remove(name)) },
		"emptied": func(r damageRig, name string) { r.must(disk.WriteFile(r.disk.Mount(), name, nil)) },
		"halved": func(r damageRig, name string) {
			data := r.read(name)
			r.must(disk.WriteFile(r.disk.Mount(), name, data[:len(data)/2]))
		},
		"a digit flipped": func(r damageRig, name string) { // for bounds, 12 becomes 16
			data := string(r.read(name))
			at := strings.Index(data, `"start":12`) + len(`"start":1`)
			r.must(r.disk.Flip(name, int64(8*at+2)))
		},
	}
	for fifth := range 5 {
		harms[fmt.Sprintf("flipped in part %d", fifth)] = func(r damageRig, name string) {
			r.must(r.disk.Flip(name, int64(8*(len(r.read(name))*(2*fifth+1)/10)+fifth%2)))
		}
	}
	for _, name := range names {
		for harm, do := range harms {
			t.Run(path.Base(name)+" "+harm, func(t *testing.T) {
				r := newDamageRig(t, 1, "1")
				records := r.read(segment)
				do(r, name)
				if got := r.run(check); got != want || !slices.Equal(r.read(segment), records) {
					t.Fatalf("read %d bytes in place of %d, or the segment has changed", len(got), len(want))
				}
				r.run("lab produce z --topic t --count 1; lab until client.z.acked == 1; lab expect ledger.lost == 0")
			})
		}
	}
}

func TestALogThatShrankWhileStoppedIsNotElectedAsWhole(t *testing.T) {
	for name, harm := range map[string]func(damageRig){
		"directory removed": func(r damageRig) { r.must(r.disk.Mount().Remove("t-0")) },
		"no point, and garbled": func(r damageRig) {
			files := r.disk.Mount()
			r.must(errors.Join(files.Remove("t-0/recovery-point"), files.Overwrite(r.files("t-0", ".log")[0], 80_000, make([]byte, 512))))
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newDamageRig(t, 1, "1:2")
			r.run("lab stop 2; lab until broker.2.up == 0; lab expect replica.t-0.1.in_elr == 1")
			harm(r)
			r.run(`lab start 1; lab until broker.1.ready == 1; lab wait 5s
				lab expect events.log_shortened == 1; lab expect partition.t-0.leader == -1
				lab start 2; lab until partition.t-0.isr == 2; lab expect replica.t-0.1.end == 29; lab expect ledger.lost == 0`)
		})
	}
}

func TestAGarbledTailAfterACrashLosesNothingThatAPeerHas(t *testing.T) {
	r := newDamageRig(t, 1, "1:2")
	r.run(`lab start 1; lab until partition.t-0.isr == 2
		lab produce z --topic t --count 20 --rate 100 --size 1000; lab until client.z.acked == 20
		lab kill 1; lab kill 2`)
	r.disk = r.cluster().brokers[1].machine.Disk()
	segment := r.files("t-0", ".log")[0]
	r.must(r.disk.Mount().Overwrite(segment, int64(len(r.read(segment))-10_000), make([]byte, 512)))
	r.run(`lab start 2; lab wait 30s; lab expect events.tail_cut == 1; lab expect partition.t-0.leader == -1
		lab start 1; lab until partition.t-0.isr == 2; lab expect replica.t-0.2.end == 49; lab expect ledger.lost == 0`)
}

func TestADirectoryFromElsewhereDoesNoHarm(t *testing.T) {
	for name, c := range map[string]struct {
		change  func(damageRig)
		outcome string
	}{
		"another cluster": {func(damageRig) {}, "lab until events.process_halted == 1"},
		"another cluster, without broker.json": {
			func(r damageRig) { r.must(r.disk.Mount().Remove("broker.json")) },
			"lab until partition.t-0.isr == 2; lab expect events.replica_set_aside >= 1",
		},
		"a newer format": {
			func(r damageRig) { r.must(disk.WriteFile(r.disk.Mount(), "format.json", []byte(`{"version":2}`))) },
			"lab until events.process_halted == 1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, other := newDamageRig(t, 1, "1:2"), newDamageRig(t, 2, "1:2")
			for _, file := range slices.Concat(other.files(".", ""), other.files("t-0", "")) {
				r.must(disk.WriteFile(r.disk.Mount(), file, other.read(file)))
			}
			c.change(r)
			r.run("lab start 1; " + c.outcome + "; lab wait 10s; lab expect ledger.lost == 0; lab expect events.replica_removed == 0")
			dirs, err := r.disk.Peek().List(".")
			r.must(err)
			foreign := other.read(other.files("t-0", ".log")[0])
			if !slices.ContainsFunc(dirs, func(dir disk.Entry) bool {
				return strings.HasPrefix(dir.Name, "t-0") && slices.Equal(r.read(r.files(dir.Name, ".log")[0]), foreign)
			}) {
				t.Fatal("the other cluster's records are gone")
			}
		})
	}
}
