package script

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// String gives text that parses back to the same commands. It ends with a newline.
func (p Pipeline) String() string {
	var stages []string
	var bodies strings.Builder
	for _, c := range p.Commands {
		var words []string
		for _, arg := range c.Args {
			if c.takesCondition() && slices.Contains([]string{"<", "<=", ">", ">=", "!="}, arg) {
				words = append(words, arg)
			} else {
				words = append(words, Quote(arg))
			}
		}
		if c.Output != "" {
			words = append(words, ">", Quote(c.Output))
		}
		if c.Input != "" {
			words = append(words, "<", Quote(c.Input))
		}
		if c.Here != nil {
			delimiter := delimiterFor(*c.Here)
			words = append(words, "<<'"+delimiter+"'")
			bodies.WriteString(*c.Here + delimiter + "\n")
		}
		stages = append(stages, strings.Join(words, " "))
	}
	return strings.Join(stages, " | ") + "\n" + bodies.String()
}

func delimiterFor(body string) string {
	taken := map[string]bool{}
	for line := range strings.Lines(body) {
		taken[line] = true
	}
	delimiter := "EOF"
	for n := 1; taken[delimiter+"\n"]; n++ {
		delimiter = "EOF" + strconv.Itoa(n)
	}
	return delimiter
}

// Quote writes text as one word of a script.
func Quote(word string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.,:/=@%+", r)
	}
	hidden := func(r rune) bool { return r == '\'' || r == utf8.RuneError || !unicode.IsPrint(r) }
	switch {
	case word != "" && !strings.ContainsFunc(word, special):
		return word
	case !strings.ContainsFunc(word, hidden):
		return "'" + word + "'"
	}
	escaped := strconv.Quote(word)
	return "$'" + strings.ReplaceAll(escaped[1:len(escaped)-1], "'", `\'`) + "'"
}
