// This program needs the tables that shrinking must keep: it grows its stack, collects garbage
// at the bottom, and recovers from a panic there.
package main

import (
	"runtime"
	"runtime/debug"
)

func descend(depth int, sum *int) {
	held := []int{depth}
	if depth == 5000 {
		runtime.GC()
		panic("bottom")
	}
	defer func() { *sum += held[0] }()
	descend(depth+1, sum)
}

func main() {
	sum := new(int)
	defer func() { println(recover().(string), *sum, string(debug.Stack())) }()
	descend(0, sum)
}
