package event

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
}

// LinkDelayed says that what From sends to To takes longer.
type LinkDelayed struct {
	From, To string
	DelayMs  int64
}

// Healed says that every isolation, delay and hold has ended.
type Healed struct{}

func (FaultInjected) Kind() string  { return "fault_injected" }
func (ProcessStarted) Kind() string { return "process_started" }
func (ProcessStopped) Kind() string { return "process_stopped" }
func (ProcessHalted) Kind() string  { return "process_halted" }
func (LinkHeld) Kind() string       { return "link_held" }
func (LinkDelayed) Kind() string    { return "link_delayed" }
func (Healed) Kind() string         { return "healed" }
