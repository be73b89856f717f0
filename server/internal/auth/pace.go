package auth

import (
	"context"
	"errors"
	"net/netip"
	"sync"
	"time"
)

const (
	// A failed login is answered after failureDelay, and keeps its place for that long. One
	// address has placesPerName for each user name, which bounds its guesses.
	failureDelay  = time.Second
	placesPerName = 4
	// After hashing a wrong password the node rests this many times as long, so guessing gets at
	// most a quarter of one core.
	restPerHash = 3
)

// ErrBusy means that a login ran out of time while it waited behind others.
var ErrBusy = errors.New("Authentication failed: too many logins are failing from this address. Try again later.")

// pace slows guessing. It locks no account: a caller waits only behind those from its own
// address, and remembers nothing once they have gone.
type pace struct {
	mutex sync.Mutex
	lines map[lineKey]*line
}

type lineKey struct {
	purpose      purpose
	source, name string
}

type purpose uint8

const (
	toGuess purpose = iota // one source, at one name
	toQueue                // one source, for its turn to hash
	toHash                 // all of them
)

type line struct {
	places  chan struct{}
	callers int
}

// Source is what counts as one caller: an IPv4 address, or the IPv6 network of one machine.
func Source(remote string) string {
	address, err := netip.ParseAddrPort(remote)
	if err != nil {
		return remote
	}
	if ip := address.Addr().Unmap(); ip.Is4() {
		return ip.String()
	}
	network, _ := address.Addr().Prefix(64) // it fits any IPv6 address
	return network.String()
}

// enter waits for one of a line's places, in order of arrival.
func (p *pace) enter(ctx context.Context, key lineKey, places int) (leave func(), err error) {
	p.mutex.Lock()
	if p.lines == nil {
		p.lines = map[lineKey]*line{}
	}
	l := p.lines[key]
	if l == nil {
		l = &line{places: make(chan struct{}, places)}
		p.lines[key] = l
	}
	l.callers++
	p.mutex.Unlock()
	depart := func() {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		if l.callers--; l.callers == 0 {
			delete(p.lines, key)
		}
	}
	select {
	case l.places <- struct{}{}:
		return func() { <-l.places; depart() }, nil
	case <-ctx.Done():
		depart()
		return nil, ErrBusy
	}
}

// guess runs check in its turn. A failure keeps its place even if the caller does not wait to
// hear of it.
func (p *pace) guess(ctx context.Context, source, name string, check func() error) error {
	leave, err := p.enter(ctx, lineKey{toGuess, source, name}, placesPerName)
	if err != nil {
		return err
	}
	if err = check(); err == nil {
		leave()
		return nil
	}
	time.AfterFunc(failureDelay, leave)
	linger(ctx)
	return err
}

func linger(ctx context.Context) {
	select {
	case <-time.After(failureDelay):
	case <-ctx.Done():
	}
}

// hash runs one costly check at a time. Addresses take turns, however many each has waiting.
func (p *pace) hash(ctx context.Context, source string, check func() error) error {
	leaveOwn, err := p.enter(ctx, lineKey{purpose: toQueue, source: source}, 1)
	if err != nil {
		return err
	}
	defer leaveOwn()
	leave, err := p.enter(ctx, lineKey{purpose: toHash}, 1)
	if err != nil {
		return err
	}
	began := time.Now()
	if err = check(); err == nil {
		leave()
		return nil
	}
	time.AfterFunc(restPerHash*time.Since(began), leave)
	return err
}
