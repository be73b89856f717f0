package console

import (
	"bytes"
	"context"
	"errors"
	"mime"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/auth"
	"github.com/glasslog/glasslog/server/internal/console/survey"
)

// mostFormBytes has room for a record of the default max.message.bytes, with every byte escaped.
const mostFormBytes = 4_000_000

// visit is one request, and the response that is being made for it.
type visit struct {
	request   *http.Request
	query     url.Values
	form      url.Values // what was posted
	l         words.Language
	course    Course
	principal *auth.Principal
	surveyor  *survey.Surveyor
	cluster   *survey.Cluster

	// trouble is why a change was not made, for the page that asked for it.
	trouble string
	header  http.Header
	status  int
	body    bytes.Buffer
}

// refusal is a fault of the request itself, in the reader's language.
type refusal struct {
	status int
	text   string
}

func (r *refusal) Error() string { return r.text }

func (v *visit) invalid(p words.Phrase, args ...any) error {
	return &refusal{http.StatusBadRequest, v.say(p, args...)}
}

func (v *visit) missing(p words.Phrase, args ...any) error {
	return &refusal{http.StatusNotFound, v.say(p, args...)}
}

func (v *visit) say(p words.Phrase, args ...any) string { return v.l.Say(p, args...) }

func (v *visit) ctx() context.Context { return v.request.Context() }

// run serves a route. A change that fails brings its page back, with the cause and all that was typed.
func (v *visit) run(route Route) {
	if v.surveyor == nil {
		v.status = http.StatusServiceUnavailable
		v.body.WriteString("the server is shutting down\n")
		return
	}
	var err error
	if route.Method == http.MethodPost {
		if v.request.ParseForm() != nil {
			err = &refusal{http.StatusBadRequest, v.say(words.FormTooLarge, words.Size(mostFormBytes))}
		}
		v.form = v.request.PostForm
	}
	if v.cluster = v.surveyor.Cluster(); err == nil {
		err = route.serve(v)
	}
	if err != nil && route.Method == http.MethodPost {
		v.complain(err)
		for _, page := range Routes {
			if page.Method == http.MethodGet && page.Path == route.Path {
				err = page.serve(v)
			}
		}
	}
	if err != nil {
		v.complain(err)
		v.failurePage()
	}
}

// complain notes the first thing that goes wrong.
func (v *visit) complain(err error) {
	if v.trouble != "" {
		return
	}
	if own, ok := errors.AsType[*refusal](err); ok {
		v.status, v.trouble = own.status, own.text
		return
	}
	v.trouble = v.say(words.ClusterRefused, err)
	switch code := proto.StatusOf(err, proto.NetworkException).Code; {
	case strings.HasSuffix(code.String(), "_AUTHORIZATION_FAILED"):
		v.status = http.StatusForbidden
	case code == proto.UnknownMemberID || code == proto.NonEmptyGroup:
		v.status, v.trouble = http.StatusConflict, v.say(words.GroupIsActive)
	case code == proto.GroupIDNotFound || code == proto.UnknownTopicOrPartition:
		v.status = http.StatusNotFound
	case v.form != nil && (code == proto.NetworkException || code == proto.RequestTimedOut || code == proto.NotEnoughReplicasAfterAppend):
		v.status, v.trouble = http.StatusGatewayTimeout, v.say(words.OutcomeOpen, err)
	case code.Retriable() || code == proto.BrokerNotAvailable:
		v.status = http.StatusServiceUnavailable
	default:
		v.status = http.StatusBadRequest
	}
}

// address is that of a page of the console. Parameters come as name and value in turn.
func address(page string, parameters ...string) string {
	query := url.Values{}
	for i := 0; i < len(parameters); i += 2 {
		if parameters[i+1] != "" {
			query.Set(parameters[i], parameters[i+1])
		}
	}
	return withQuery(root+page, query)
}

func withQuery(path string, query url.Values) string {
	return (&url.URL{Path: path, RawQuery: query.Encode()}).String()
}

// here is this page's address with some parameters changed. An empty value removes one.
func (v *visit) here(parameters ...string) string {
	query := v.request.URL.Query()
	if query.Get("done") == "produced" {
		query.Del("in")
		query.Del("offset")
	}
	query.Del("done")
	for i := 0; i < len(parameters); i += 2 {
		if query.Set(parameters[i], parameters[i+1]); parameters[i+1] == "" {
			query.Del(parameters[i])
		}
	}
	return withQuery(v.request.URL.Path, query)
}

// goTo ends a change, so that reloading the next page does not repeat it.
func (v *visit) goTo(page string, parameters ...string) error {
	v.header.Set("Location", address(page, parameters...))
	v.status = http.StatusSeeOther
	return nil
}

func (v *visit) download(name string, data []byte) error {
	v.header.Set("Content-Type", "application/octet-stream")
	v.header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	v.body.Write(data)
	return nil
}

// typed is what a field should hold: what was posted, or else what the address has.
func (v *visit) typed(name string) string {
	if v.form.Has(name) {
		return v.form.Get(name)
	}
	return v.query.Get(name)
}

func (v *visit) topic() (*survey.Topic, error) {
	if v.cluster.Trouble != nil {
		return nil, v.cluster.Trouble
	}
	if t := v.cluster.Topic(v.query.Get("topic")); t != nil {
		return t, nil
	}
	return nil, v.missing(words.NoSuchTopic, excerpt(v.query.Get("topic")))
}

// excerpt cuts a user's text to a length that suits a sentence or a cell.
func excerpt(text string) string {
	const most = 300
	if len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "…"
	}
	return text
}

func (v *visit) number(label words.Phrase, text string, least, most int64) (int64, error) {
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	if err != nil || n < least || n > most {
		return 0, v.invalid(words.NotANumber, v.say(label), least, most, excerpt(text))
	}
	return n, nil
}

// moment reads a time as the console shows it, or as RFC 3339 has it, into milliseconds.
func (v *visit) moment(text string) (int64, error) {
	plain := strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if at, err := time.Parse(layout, strings.TrimSuffix(strings.ReplaceAll(plain, " ", ""), "UTC")); err == nil {
			return max(0, at.UnixMilli()), nil // those below are requests for a log's ends
		}
	}
	return 0, v.invalid(words.NotATime, excerpt(text))
}

// pairs reads lines of NAME=VALUE. Blank lines, and spaces around either part, mean nothing.
func (v *visit) pairs(text string) (pairs []proto.ConfigValue, err error) {
	number := 0
	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		number++
		name, value, found := strings.Cut(line, "=")
		if name = strings.TrimSpace(name); found && name != "" {
			pairs = append(pairs, proto.ConfigValue{Name: name, Value: strings.TrimSpace(value)})
		} else if found || name != "" {
			return nil, v.invalid(words.NotAPair, number, excerpt(strings.TrimSpace(line)))
		}
	}
	return pairs, nil
}
