package script

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// What a web page or another shell does to a command is undone before parsing. Every line keeps
// its number, and nothing changes inside plain quotes, comments or here-documents.
var (
	// A prompt of bash, zsh, cmd or PowerShell. A bare "#" stays a comment.
	promptForm = regexp.MustCompile(`^\s*(?:[$%❯➜](?:[\s\x{a0}]+|$)|(?:\[[\w.-]+@[^\]]*\]|[\w.-]+@[\w.-]+:\S*|(?:ba)?sh-[\d.]+) ?[$#] +|(?:PS )?[A-Za-z]:\\[^>]*> *)`)
	// ">" is a prompt only before a Kafka tool, or before the flags of a continued line.
	angleForm     = regexp.MustCompile(`^\s*> *(\S*kafka-[a-z-]+(?:\.sh|\.bat)?\s+(?:--|–|—|\\))`)
	continuedForm = regexp.MustCompile(`^\s*> +(--)`)
	// The directory of a Kafka tool, which may hold variables and backslashes.
	directoryForm   = regexp.MustCompile(`^(?:"[^"]*[/\\](kafka-[a-z-]+(?:\.sh|\.bat)?)"|[^\s'"|;<>]*[/\\](kafka-[a-z-]+(?:\.sh|\.bat)?))(?:\s|$)`)
	placeholderForm = regexp.MustCompile(`^(<\pL(?:[\pL\d _.:-]*[\pL\d])?>)(?:[\s:,]|$)`)
	hereForm        = regexp.MustCompile(`^<<-?\s*\\?(?:'([^']*)'|"([^"]*)"|([^\s;|<>&]+))`)
	lineEndForm     = regexp.MustCompile("^[\\^`]$")
	straighten      = strings.NewReplacer("“", `"`, "”", `"`, "‘", "'", "’", "'")
)

// mender reads a script a line at a time.
type mender struct {
	out        strings.Builder
	quote      byte     // ', " or, for $'...', $: the quote that is open
	continued  bool     // the last line ended with a backslash
	delimiters []string // of the here-documents to come

	command  int  // the line on which the latest command began
	producer bool // that command is a console producer, and has no input
	// typed holds the ">" lines after each such producer, by its line.
	typed map[int]string
}

func mend(text string) (mended string, typed map[int]string, fault *Error) {
	m := &mender{typed: map[int]string{}}
	number := 0
	for line := range strings.Lines(text) {
		number++
		if err := m.line(strings.TrimSuffix(line, "\n"), number); err != nil {
			return "", nil, &Error{Line: number, Cause: err}
		}
		m.out.WriteByte('\n')
	}
	return m.out.String(), m.typed, nil
}

func (m *mender) line(line string, number int) error {
	switch {
	case m.quote != 0:
		return m.words(line, false)
	case m.continued:
		return m.words(continuedForm.ReplaceAllString(line, " $1"), false)
	case len(m.delimiters) > 0:
		if line == m.delimiters[0] {
			m.delimiters = m.delimiters[1:]
		}
		m.out.WriteString(line)
		return nil
	}
	if strings.HasPrefix(line, ">") && m.producer && !angleForm.MatchString(line) {
		return m.record(strings.TrimPrefix(line[1:], " "))
	}
	if line == "^C" || line == ">^C" {
		return nil
	}
	m.command, m.producer = number, false
	if !strings.HasPrefix(line, "lab ") { // which is nearly every line of a long script
		line = angleForm.ReplaceAllString(promptForm.ReplaceAllString(line, ""), "$1")
	}
	return m.words(line, true)
}

// record takes a line as typed at the console producer's prompt.
func (m *mender) record(text string) error {
	const most = 64 << 10 // adding to a string costs its length
	if len(m.typed[m.command]) > most {
		return fmt.Errorf("the lines after a console producer may have at most %d bytes: use a here-document", most)
	}
	// The parser never sees these lines, yet must read them back from a share link.
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return errors.New("the line is not text in UTF-8")
	}
	if text != "" && text != "^C" {
		m.typed[m.command] += text + "\n"
	}
	return nil
}

func (m *mender) words(rest string, first bool) error {
	m.continued = false
	for boundary := true; rest != ""; {
		if m.quote != 0 {
			rest, boundary = m.quoted(rest), false
			continue
		}
		if boundary {
			if rest[0] == '#' {
				m.out.WriteString(rest)
				return nil
			}
			var err error
			if rest, err = m.wordStart(rest, first); err != nil || rest == "" {
				return err
			}
		}
		r, size := utf8.DecodeRuneInString(rest)
		text := rest[:size]
		switch {
		case r == '\\':
			text, m.continued = rest[:min(2, len(rest))], len(rest) == 1
			size = len(text)
		case r == '\'' || r == '"':
			m.quote = rest[0]
		case strings.HasPrefix(rest, "$'"):
			m.quote, text, size = '$', "$'", 2
		case r == '\u00a0' || r == '\u3000':
			text = " "
		case r == '\u200b':
			text = ""
		case r == '<' || r == '|':
			m.producer = false
			if found := hereForm.FindStringSubmatch(rest); found != nil {
				m.delimiters = append(m.delimiters, found[1]+found[2]+found[3])
				text, size = found[0], len(found[0])
			}
		}
		m.out.WriteString(text)
		rest = rest[size:]
		if text == "=" {
			rest = m.curly(rest)
		}
		if text != "" {
			boundary = len(text) == 1 && strings.Contains(" \t|;", text)
		}
		first = first && boundary && text != "|"
	}
	return nil
}

// quoted copies up to the end of the open quote.
func (m *mender) quoted(rest string) string {
	end := 0
	for end < len(rest) && m.quote != 0 {
		switch c := rest[end]; {
		case c == '\\' && m.quote != '\'':
			end++
		case c == m.quote && c != '$', c == '\'' && m.quote == '$':
			m.quote = 0
		}
		end = min(end+1, len(rest))
	}
	m.out.WriteString(rest[:end])
	return rest[end:]
}

// wordStart mends how a word begins, and returns what is left to copy.
func (m *mender) wordStart(rest string, first bool) (string, error) {
	const longestWord = 300
	if rest[0] == ' ' {
		return rest, nil
	}
	ahead := rest[:min(len(rest), longestWord)]
	if strings.Contains(ahead, "kafka-") && m.startsCommand() {
		if at := directoryForm.FindStringSubmatchIndex(ahead); at != nil {
			from, to := max(at[2], at[4]), max(at[3], at[5])
			// A plain path stays, as the transcript shows it.
			if strings.ContainsAny(ahead[:from], `\$%"`) {
				m.producer = first && strings.Contains(ahead[from:to], "console-producer")
				m.out.WriteString(ahead[from:to])
				return strings.TrimPrefix(rest[to:], `"`), nil
			}
		}
	}
	if word, _, _ := strings.Cut(ahead, " "); strings.Contains(word, "console-producer") && !strings.Contains(m.current(), "|") {
		m.producer = true
	}
	if found := placeholderForm.FindStringSubmatch(ahead); found != nil {
		return "", fmt.Errorf("%s is a placeholder: write a value in its place", found[1])
	}
	for _, dash := range []string{"–", "—"} {
		if after, ok := strings.CutPrefix(rest, dash); ok && after != "" && after[0] >= 'a' && after[0] <= 'z' {
			m.out.WriteString("--")
			return after, nil
		}
	}
	switch {
	case lineEndForm.MatchString(ahead):
		return `\`, nil
	case strings.HasPrefix(rest, `\ `) && strings.HasPrefix(strings.TrimLeft(ahead[1:], " "), "--"):
		return rest[1:], nil // a continuation whose line break was lost
	}
	return m.curly(rest), nil
}

// current is the end of what has been written of this line.
func (m *mender) current() string {
	const enough = 1000
	out := m.out.String()
	out = out[max(0, len(out)-enough):]
	return out[strings.LastIndexByte(out, '\n')+1:]
}

func (m *mender) startsCommand() bool {
	before := strings.TrimSpace(m.current())
	return before == "" || strings.HasSuffix(before, "|") || strings.HasSuffix(before, ";") || before == "sudo"
}

// curly writes a string in curly quotes, if rest begins with one, in straight quotes. The quotes
// inside it were curled with it.
func (m *mender) curly(rest string) string {
	const longest = 4096
	open, size := utf8.DecodeRuneInString(rest)
	closers := `”“"`
	switch open {
	case '“', '”':
	case '‘', '’':
		closers = "’‘'"
	default:
		return rest
	}
	end := strings.IndexAny(rest[size:min(len(rest), longest)], closers)
	if end < 0 {
		return rest
	}
	_, closer := utf8.DecodeRuneInString(rest[size+end:])
	m.out.WriteString(straighten.Replace(rest[:size+end+closer]))
	return rest[size+end+closer:]
}
