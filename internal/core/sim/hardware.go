package sim

import (
	"errors"
	"fmt"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/sim/world"
)

// speed adds --speed, in bytes a second.
func (f flags) speed(target *int64) {
	f.Func("speed", "", func(text string) (err error) {
		if *target, err = parseBytes(text, maxBytes); err == nil && *target != 0 && *target < minSpeed {
			err = fmt.Errorf("it must be at least %d, or 0 for no limit", minSpeed)
		}
		return err
	})
}

func compileLink(f flags, args []string) (action, error) {
	var speed int64
	f.speed(&speed)
	if err := f.parseBetween(args, 1, 2); err != nil {
		return nil, err
	}
	if !f.Changed("speed") {
		return nil, errors.New("--speed is missing")
	}
	if f.NArg() == 2 {
		return onLink(f.Arg(0), f.Arg(1), func(c *cluster, from, to *world.Machine) {
			c.announce(event.SpeedSet{From: from.Name(), To: to.Name(), BytesPerSecond: speed})
			c.world.SetLinkSpeed(from, to, speed)
		})
	}
	return func(l *Lab) error {
		a, err := l.cluster().find(f.Arg(0))
		if err == nil {
			l.act().announce(event.SpeedSet{From: a.machine.Name(), BytesPerSecond: speed})
			a.machine.SetSpeed(speed)
		}
		return err
	}, nil
}

func compileDisk(f flags, args []string) (action, error) {
	var given world.Drive
	var free int64
	f.bytes(&given.Size, "size", maxBytes)
	f.bytes(&free, "free", maxBytes)
	f.speed(&given.Speed)
	f.duration(&given.Latency, "latency")
	fail, repair := f.Bool("fail", false, ""), f.Bool("repair", false, "")
	if err := f.parse(args, 1); err != nil {
		return nil, err
	}
	if f.NFlag() == 0 {
		return nil, errUsage
	}
	return func(l *Lab) error {
		a, err := l.cluster().find(f.Arg(0))
		if err != nil {
			return err
		}
		if a.machine.Disk() == nil {
			return fmt.Errorf("%s is a client, and has no disk", f.Arg(0))
		}
		d := a.machine.Drive()
		if f.Changed("size") {
			d.Size = given.Size
		}
		if f.Changed("free") {
			d.Size = max(1, a.machine.Disk().Used()+free)
		}
		if f.Changed("speed") {
			d.Speed = given.Speed
		}
		if f.Changed("latency") {
			d.Latency = given.Latency
		}
		d.Failed = *fail || d.Failed && !*repair
		l.act().announce(event.DiskSet{
			Who: a.machine.Name(), Size: d.Size, Used: a.machine.Disk().Used(),
			BytesPerSecond: d.Speed, LatencyMs: d.Latency.Milliseconds(), Failed: d.Failed,
		})
		a.machine.SetDrive(d)
		return nil
	}, errors.Join(f.atMostOne("size", "free"), f.atMostOne("fail", "repair"))
}
