// Torture runs three glasslog processes under franz-go's load, injects one fault after another,
// and holds what the clients were told to the nodes' files, with the simulator's checks.
//
// It exits with 0 if every promise was kept, 1 if one was broken, and 2 if it could not run.
// The seed fixes the faults, but not how they interleave with the load. It needs Linux.
package main
