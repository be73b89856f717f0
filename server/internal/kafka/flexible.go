package kafka

import "github.com/glasslog/glasslog/internal/core/kbin"

// Produce requests and Fetch responses are not left to kmsg, which would copy the batches of a
// response and cannot bound the items of a request as large as Produce may be.

// reader reads either encoding of Kafka's: flexible versions have short lengths and tags.
type reader struct {
	*kbin.Reader
	flexible bool
}

func (r reader) count() int {
	if r.flexible {
		return r.CompactCount()
	}
	return r.Count()
}

func (r reader) text() string {
	if r.flexible {
		return r.CompactText()
	}
	return r.Text()
}

func (r reader) bytes() []byte {
	if r.flexible {
		return r.CompactBytes()
	}
	return r.Bytes()
}

func (r reader) skipTags() {
	if r.flexible {
		r.Tags(nil)
	}
}

type writer struct {
	kbin.Writer
	flexible bool
}

func (w *writer) length(n int) {
	if w.flexible {
		w.CompactCount(n)
	} else {
		w.Count(n)
	}
}

func (w *writer) text(s string) {
	if w.flexible {
		w.CompactText(s)
	} else {
		w.Text(s)
	}
}

func (w *writer) noTags() {
	if w.flexible {
		w.Int8(0)
	}
}
