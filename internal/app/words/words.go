// Package words holds everything that the page says, in each language, apart from the lessons.
//
// All of it is plain text, never markup. Every kind of event has a wording here, filled in
// from the event's own fields.
package words

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// Language is a BCP 47 tag, the same one that lessons use.
type Language string

// The languages.
const (
	English Language = "en"
	Chinese Language = "zh-CN"
)

// Choose picks the language for a browser's or a stored tag.
func Choose(tag string) Language {
	if strings.HasPrefix(strings.ToLower(tag), "zh") {
		return Chinese
	}
	return English
}

// Other gives the language that a page in l offers to switch to, and what that calls itself.
func Other(l Language) (other Language, name string) {
	if l == Chinese {
		return English, "English"
	}
	return Chinese, "中文"
}

// Phrase is one thing to say, as a format for package fmt.
type Phrase struct{ en, zh string }

// Say words a phrase.
func (l Language) Say(p Phrase, args ...any) string {
	if len(args) == 0 {
		return l.pick(p)
	}
	return fmt.Sprintf(l.pick(p), args...)
}

func (l Language) pick(p Phrase) string {
	if l == Chinese {
		return p.zh
	}
	return p.en
}

// Clock words a moment of a run.
func Clock(ms int64) string {
	const minute, hour = 60_000, 3_600_000
	switch {
	case ms >= hour:
		return fmt.Sprintf("%d:%02d:%02d", ms/hour, ms%hour/minute, ms%minute/1000)
	case ms >= 100_000:
		return fmt.Sprintf("%d.%d s", ms/1000, ms%1000/100)
	}
	return fmt.Sprintf("%d.%02d s", ms/1000, ms%1000/10)
}

// Duration words a length of time exactly.
func (l Language) Duration(ms int64) string {
	if ms < 1000 {
		return l.Say(Phrase{"%d ms", "%d 毫秒"}, ms)
	}
	return l.Say(Phrase{"%s s", "%s 秒"}, strconv.FormatFloat(float64(ms)/1000, 'f', -1, 64))
}

// Process words the name that lab commands have for a process, which for a broker is a number.
func Process(name string) string {
	if _, err := strconv.Atoi(name); err == nil {
		return "broker " + name
	}
	return name
}

// Set words a set of brokers.
func Set(ids []proto.NodeID) string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = strconv.Itoa(int(id))
	}
	return "{" + strings.Join(names, ", ") + "}"
}
