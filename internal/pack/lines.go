package pack

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
)

// tableRelease is the Go whose function table this file knows.
const tableRelease = "go1.26"

// The layout of the runtime's function table, as pcHeader and _func in package runtime have it.
// Its magic number changes whenever the layout does.
const (
	tableMagic = "\xf1\xff\xff\xff\x00\x00\x01\x08"

	// In the header, 8 bytes each. Places are counted from the header.
	functionCount  = 8
	namesPlace     = 32
	fileListsPlace = 40 // the lists, and then the files' names, end where the pc tables begin
	pcTablesPlace  = 56
	functionsPlace = 64

	// In a function's entry, 4 bytes each. Places are counted from the pc tables, and 0 is none.
	stackTable  = 16
	fileTable   = 20
	lineTable   = 24
	otherCount  = 28
	fileList    = 32
	firstLine   = 36
	dataCount   = 43 // 1 byte
	otherTables = 44 // and after them the places of its data, where all ones is none

	// Where a signal may not preempt a goroutine. WebAssembly has no signals.
	unsafePointsTable = 0

	// Among the other tables and among the data, those for printing a call's arguments.
	liveArgumentsTable = 3
	argumentsData      = 5
	liveArgumentsData  = 6
)

// dropLines clears what only a stack trace uses: files, lines and arguments. A trace then names
// only functions. The lab shows the script of a panic, and that gives the rest natively.
func dropLines(memory []byte) error {
	if bytes.Count(memory, []byte(tableMagic)) != 1 {
		return errors.New("the wasm has another function table than that of " + tableRelease)
	}
	header := memory[bytes.Index(memory, []byte(tableMagic)):]
	long := func(at int) int { return int(binary.LittleEndian.Uint64(header[at:])) }
	word := func(in []byte, at int) int { return int(binary.LittleEndian.Uint32(in[at:])) }
	tables, functions := header[long(pcTablesPlace):long(functionsPlace)], header[long(functionsPlace):]
	clear(header[long(fileListsPlace):long(pcTablesPlace)])
	dropTypeArguments(header[long(namesPlace):long(fileListsPlace)])

	// The linker stores equal tables once, so a table of lines may also be one that is needed.
	needed := map[int]bool{0: true}
	var unwanted []int
	for i := range long(functionCount) {
		entry := functions[word(functions, 8*i+4):]
		drop := func(field int) {
			unwanted = append(unwanted, word(entry, field))
			clear(entry[field : field+4])
		}
		drop(fileTable)
		drop(lineTable)
		clear(entry[fileList : firstLine+4])
		needed[word(entry, stackTable)] = true
		others := word(entry, otherCount)
		for other := range others {
			if other == liveArgumentsTable || other == unsafePointsTable {
				drop(otherTables + 4*other)
			}
			needed[word(entry, otherTables+4*other)] = true
		}
		for data := argumentsData; data <= liveArgumentsData && data < int(entry[dataCount]); data++ {
			binary.LittleEndian.PutUint32(entry[otherTables+4*(others+data):], math.MaxUint32)
		}
	}
	for _, place := range unwanted {
		if !needed[place] {
			clear(tables[place : place+tableLength(tables[place:])])
			needed[place] = true // it can be measured only once
		}
	}
	return nil
}

// dropTypeArguments empties the brackets in the names of generic functions, which the runtime
// only ever shows as "[...]". Each name keeps its place.
func dropTypeArguments(names []byte) {
	for name := range bytes.SplitSeq(names, []byte{0}) {
		if from, to := bytes.IndexByte(name, '[')+1, bytes.LastIndexByte(name, ']'); 0 < from && from < to {
			clear(name[from+copy(name[from:], name[to:]):])
		}
	}
}

// tableLength measures a pc table: pairs of varints, until a zero where any but the first would begin.
func tableLength(table []byte) int {
	length := 0
	for length == 0 || table[length] != 0 {
		for range 2 {
			_, size := binary.Uvarint(table[length:])
			length += size
		}
	}
	return length
}
