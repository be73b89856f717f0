// Package core has no code of its own: the engine is the packages below it.
//
// They are deterministic. Given the same inputs they do the same on every machine, since none
// starts a goroutine, reads a clock, touches the operating system, draws from a global random
// source or lets the order of a map be seen. The tests here enforce that, and that the module's
// imports point down its layout.
//
// A loop over a map whose order cannot matter, or floating-point arithmetic that decides nothing,
// says why in a comment on its line or just above:
//
//	// order-free: the sum is the same in any order
//	// float-ok: only printed
package core
