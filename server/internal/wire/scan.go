package wire

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

var errCutShort = errors.New("the frame ends inside a value")

// kind is a family of msgpack types, worded for error messages.
type kind string

const (
	kindNil     kind = "nil"
	kindBool    kind = "a boolean"
	kindNumber  kind = "a number"
	kindBytes   kind = "a string or bytes"
	kindList    kind = "a list"
	kindMap     kind = "a map"
	kindExt     kind = "an extension"
	kindInvalid kind = "a byte that is not msgpack"
)

func kindOf(code byte) kind {
	switch {
	case msgpcode.IsString(code), msgpcode.IsBin(code):
		return kindBytes
	case msgpcode.IsFixedNum(code), code >= msgpcode.Float && code <= msgpcode.Int64:
		return kindNumber
	case msgpcode.IsFixedMap(code), code == msgpcode.Map16, code == msgpcode.Map32:
		return kindMap
	case msgpcode.IsFixedArray(code), code == msgpcode.Array16, code == msgpcode.Array32:
		return kindList
	case code == msgpcode.Nil:
		return kindNil
	case code == msgpcode.True, code == msgpcode.False:
		return kindBool
	case msgpcode.IsExt(code):
		return kindExt
	}
	return kindInvalid
}

// scanner reads msgpack values from memory without allocating. The library reads each type
// code and length; what it would then take on trust is checked here.
type scanner struct {
	data    []byte
	source  bytes.Reader
	library *msgpack.Decoder
}

func (s *scanner) reset(data []byte) {
	s.data = data
	s.source.Reset(data)
	s.library = msgpack.NewDecoder(&s.source)
}

func (s *scanner) position() int { return len(s.data) - s.source.Len() }

func (s *scanner) peek() (kind, error) {
	if s.source.Len() == 0 {
		return kindInvalid, errCutShort
	}
	return kindOf(s.data[s.position()]), nil
}

func (s *scanner) expect(want kind) error {
	got, err := s.peek()
	if err == nil && got != want {
		return fmt.Errorf("expected %s, got %s", want, got)
	}
	return err
}

// length reads the head of a string, list, map or extension. Every item takes at least a
// byte, so a length above what is left of the frame is a lie.
func (s *scanner) length(of kind) (n int, err error) {
	if err := s.expect(of); err != nil {
		return 0, err
	}
	switch of {
	case kindList:
		n, err = s.library.DecodeArrayLen()
	case kindMap:
		n, err = s.library.DecodeMapLen()
	case kindExt:
		_, n, err = s.library.DecodeExtHeader()
	default:
		n, err = s.library.DecodeBytesLen()
	}
	if err != nil {
		return 0, errCutShort
	}
	if n < 0 || n > s.source.Len() {
		return 0, fmt.Errorf("%s claims a length of %d, but only %d bytes of the frame are left", of, uint32(n), s.source.Len())
	}
	return n, nil
}

// content returns the bytes of a string or an extension in place.
func (s *scanner) content(of kind) ([]byte, error) {
	n, err := s.length(of)
	if err != nil {
		return nil, err
	}
	start := s.position()
	_, err = s.source.Seek(int64(n), io.SeekCurrent)
	return s.data[start : start+n : start+n], err
}

// integer also takes a float that holds a whole number, which is how some JavaScript
// libraries write timestamps.
func (s *scanner) integer() (int64, error) {
	if err := s.expect(kindNumber); err != nil {
		return 0, err
	}
	code := s.data[s.position()]
	if code == msgpcode.Float || code == msgpcode.Double {
		f, err := s.library.DecodeFloat64()
		if err != nil {
			return 0, errCutShort
		}
		if f != math.Trunc(f) || math.Abs(f) > 1<<53 {
			return 0, fmt.Errorf("expected an integer, got %v", f)
		}
		return int64(f), nil
	}
	n, err := s.library.DecodeInt64()
	if err != nil {
		return 0, errCutShort
	}
	if code == msgpcode.Uint64 && n < 0 {
		return 0, fmt.Errorf("%d is out of range", uint64(n))
	}
	return n, nil
}

// skip passes over one value that lies inside depth lists and maps.
func (s *scanner) skip(depth int) error {
	next, err := s.peek()
	if err != nil {
		return err
	}
	switch next {
	case kindInvalid:
		return fmt.Errorf("byte %d is not msgpack", s.position())
	case kindBytes, kindExt:
		_, err := s.content(next)
		return err
	case kindList, kindMap:
		if depth >= maxDepth {
			return fmt.Errorf("lists and maps are nested more than %d deep", maxDepth)
		}
		n, err := s.length(next)
		if next == kindMap {
			n *= 2
		}
		for ; n > 0 && err == nil; n-- {
			err = s.skip(depth + 1)
		}
		return err
	default:
		if s.library.Skip() != nil {
			return errCutShort
		}
		return nil
	}
}
