package pack

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
)

// Of the WebAssembly binary format.
const (
	preamble    = "\x00asm\x01\x00\x00\x00"
	dataSection = 11
	i32Const    = 0x41
	endOpcode   = 0x0b
)

// longGap is the run of zeros that is worth a new data segment.
const longGap = 4096

// shrink rewrites the initial memory of a module from Go's linker, and leaves its code alone.
//
// The linker skips every short run of zeros, in 100,000 segments. Their addresses do not
// compress, and the zeros would.
func shrink(module []byte, withoutLines bool) ([]byte, error) {
	rest, isWasm := bytes.CutPrefix(module, []byte(preamble))
	if !isWasm {
		return nil, errors.New("the linker's output is not WebAssembly")
	}
	shrunk := []byte(preamble)
	for in := (&reader{data: rest}); len(in.data) > 0; {
		id, section := in.number(), in.sized()
		if in.err != nil {
			return nil, in.err
		}
		if id == dataSection {
			memory, err := initialMemory(section)
			if err == nil && withoutLines {
				err = dropLines(memory)
			}
			if err != nil {
				return nil, fmt.Errorf("shrinking the wasm: %w", err)
			}
			section = segments(memory)
		}
		shrunk = appendSized(append(shrunk, byte(id)), section)
	}
	return shrunk, nil
}

// initialMemory lays out a data section.
func initialMemory(section []byte) ([]byte, error) {
	var memory []byte
	in := &reader{data: section}
	for n := in.number(); n > 0 && in.err == nil; n-- {
		// An address is signed, which reads the same while it is positive.
		kind, opcode, address, end, data := in.number(), in.number(), in.number(), in.number(), in.sized()
		if in.err == nil && (kind != 0 || opcode != i32Const || end != endOpcode) {
			return nil, errors.New("a data segment is not at a fixed address")
		}
		memory = append(memory, make([]byte, max(0, address+len(data)-len(memory)))...)
		copy(memory[address:], data)
	}
	return memory, in.err
}

// segments is the data section that gives a memory.
func segments(memory []byte) []byte {
	var all []byte
	count, gap := uint64(0), make([]byte, longGap)
	for rest := memory; ; count++ {
		if rest = bytes.TrimLeft(rest, "\x00"); len(rest) == 0 {
			return append(binary.AppendUvarint(nil, count), all...)
		}
		all = append(appendSigned(append(all, 0, i32Const), len(memory)-len(rest)), endOpcode)
		data, after, _ := bytes.Cut(rest, gap)
		all, rest = appendSized(all, data), after
	}
}

func appendSized(to, data []byte) []byte {
	return append(binary.AppendUvarint(to, uint64(len(data))), data...)
}

// appendSigned writes a positive number as signed LEB128, whose last byte has a sign bit.
func appendSigned(to []byte, n int) []byte {
	for ; n >= 0x40; n >>= 7 {
		to = append(to, byte(n)|0x80)
	}
	return append(to, byte(n))
}

// reader keeps its first error, and gives zero values from then on.
type reader struct {
	data []byte
	err  error
}

var errCutShort = errors.New("the wasm is cut short")

func (r *reader) number() int {
	n, size := binary.Uvarint(r.data)
	if size <= 0 || n >= 1<<31 {
		r.data, r.err = nil, errCutShort
		return 0
	}
	r.data = r.data[size:]
	return int(n)
}

func (r *reader) sized() []byte {
	n := r.number()
	if n > len(r.data) {
		r.data, r.err = nil, errCutShort
		return nil
	}
	data := r.data[:n]
	r.data = r.data[n:]
	return data
}
