package course

import (
	"math/bits"
	"strconv"
	"strings"
	"time"
)

// Draw replaces each word of a script that is a range, such as 500ms..3s or 40..70, with a value
// that the seed picks from it. Durations are drawn in whole milliseconds.
func Draw(script string, seed uint64) string {
	// Multiples of the golden ratio spread evenly, so even two or three seeds differ widely.
	const golden = 0x9e3779b97f4a7c15
	var drawn strings.Builder
	var count uint64
	for line := range strings.Lines(script) {
		for word := range strings.SplitAfterSeq(line, " ") {
			bare := strings.TrimRight(word, " \n;")
			low, high, unit, ok := parseRange(bare)
			if !ok {
				drawn.WriteString(word)
				continue
			}
			offset, _ := bits.Mul64((seed+count*count)*golden, uint64(high-low)+1)
			drawn.WriteString(strconv.FormatInt(low+int64(offset), 10) + unit + word[len(bare):])
			count++
		}
	}
	return drawn.String()
}

func parseRange(word string) (low, high int64, unit string, ok bool) {
	from, to, found := strings.Cut(word, "..")
	if !found {
		return 0, 0, "", false
	}
	low, lowErr := strconv.ParseInt(from, 10, 64)
	high, highErr := strconv.ParseInt(to, 10, 64)
	if lowErr != nil || highErr != nil {
		var shortest, longest time.Duration
		shortest, lowErr = time.ParseDuration(from)
		longest, highErr = time.ParseDuration(to)
		low, high, unit = shortest.Milliseconds(), longest.Milliseconds(), "ms"
	}
	return low, high, unit, lowErr == nil && highErr == nil && 0 <= low && low <= high
}
