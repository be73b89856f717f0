package event

import (
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Fault is what a lab command did to a process. It is spelt as the command's verb.
type Fault string

// The faults.
const (
	Stop     Fault = "stop"
	Kill     Fault = "kill"
	PowerCut Fault = "powercut"
	Wipe     Fault = "wipe"
	Freeze   Fault = "freeze"
	Isolate  Fault = "isolate"
)

// FaultInjected says that a lab command struck a node or a client.
type FaultInjected struct {
	Who   string
	Fault Fault
}

// ProcessStarted says that a lab started a client, restarted a process or, if Thawed, let a
// frozen one go on.
type ProcessStarted struct {
	Who    string
	Thawed bool
}

// ProcessStopped says that a clean stop is complete or, if Finished, that a client has done
// its work.
type ProcessStopped struct {
	Who      string
	Finished bool
}

// ProcessHalted says that a process ended itself because it could not go on.
type ProcessHalted struct {
	Who   string
	Error string
}

// LinkHeld says that nothing from From reaches To until the network is healed.
type LinkHeld struct {
	From, To string
	API      string // if set, only its messages are held
}

// LinkDelayed says that what From sends to To takes longer.
type LinkDelayed struct {
	From, To string
	DelayMs  int64
}

// MessageDropped says that a request or a reply was lost, and its connection with it.
type MessageDropped struct {
	From, To string
	API      string
	Reply    bool
}

// RefusalInjected says that a lab answered a request with an error, and that To never saw it.
type RefusalInjected struct {
	From, To string
	API      string
	Code     proto.ErrorCode
}

// SpeedSet says how fast a link is or, without To, From's network interface. Zero is no limit.
type SpeedSet struct {
	From, To       string
	BytesPerSecond int64
}

// DiskSet says what a node's disk is like from now on. A size or speed of zero is no limit.
type DiskSet struct {
	Who            string
	Size, Used     int64
	BytesPerSecond int64
	LatencyMs      int64
	Failed         bool
}

// HandlerThrew says that a lab's consumer gave up on the rest of a poll's records, from this one.
type HandlerThrew struct {
	Who       string
	Partition proto.TopicPartition
	Offset    record.Offset
	Swallowed bool // it polls on; otherwise it closes
}

// Healed says that every fault of the network has ended.
type Healed struct{}

func (FaultInjected) Kind() string   { return "fault_injected" }
func (ProcessStarted) Kind() string  { return "process_started" }
func (ProcessStopped) Kind() string  { return "process_stopped" }
func (ProcessHalted) Kind() string   { return "process_halted" }
func (LinkHeld) Kind() string        { return "link_held" }
func (LinkDelayed) Kind() string     { return "link_delayed" }
func (MessageDropped) Kind() string  { return "message_dropped" }
func (RefusalInjected) Kind() string { return "refusal_injected" }
func (SpeedSet) Kind() string        { return "speed_set" }
func (DiskSet) Kind() string         { return "disk_set" }
func (HandlerThrew) Kind() string    { return "handler_threw" }
func (Healed) Kind() string          { return "healed" }
