package sim

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// condition compares two figures, of which either may be a number.
type condition struct {
	left, right operand
	operator    string
}

type operand struct {
	text     string
	read     figure
	constant bool
}

var operators = []string{"==", "!=", "<", "<=", ">", ">="}

func parseCondition(text string) (condition, error) {
	const symbols = "=!<>"
	at := strings.IndexAny(text, symbols)
	if at < 0 {
		return condition{}, fmt.Errorf("%q is not a condition such as ledger.lost == 0", text)
	}
	rest := strings.TrimLeft(text[at:], symbols)
	c := condition{operator: text[at : len(text)-len(rest)]}
	if !slices.Contains(operators, c.operator) {
		return condition{}, fmt.Errorf("%q is not one of the comparisons %s", c.operator, strings.Join(operators, " "))
	}
	var err error
	if c.left, err = parseOperand(text[:at]); err == nil {
		c.right, err = parseOperand(rest)
	}
	return c, err
}

func parseOperand(text string) (operand, error) {
	text = strings.TrimSpace(text)
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return operand{text: text, read: func(*cluster) int64 { return n }, constant: true}, nil
	}
	read, err := parseFigure(text)
	return operand{text: text, read: read}, err
}

func (c condition) holds(in *cluster) bool {
	left, right := c.left.read(in), c.right.read(in)
	switch c.operator {
	case "==":
		return left == right
	case "!=":
		return left != right
	case "<":
		return left < right
	case "<=":
		return left <= right
	case ">":
		return left > right
	}
	return left >= right
}

func (c condition) String() string { return c.left.text + " " + c.operator + " " + c.right.text }

// figures says what the condition's figures are now.
func (c condition) figures(in *cluster) string {
	var facts []string
	for _, o := range []operand{c.left, c.right} {
		if !o.constant {
			facts = append(facts, fmt.Sprintf("%s is %d", o.text, o.read(in)))
		}
	}
	if len(facts) == 0 {
		return "that is false"
	}
	return strings.Join(facts, " and ")
}

// Holds evaluates a condition as lab expect does.
func (l *Lab) Holds(text string) (bool, error) {
	c, err := parseCondition(text)
	return err == nil && c.holds(l.cluster()), err
}

// Figure reads a figure such as ledger.lost. That of a thing which does not exist is -1.
func (l *Lab) Figure(name string) (int64, error) {
	read, err := parseFigure(strings.TrimSpace(name))
	if err != nil {
		return 0, err
	}
	return read(l.cluster()), nil
}
