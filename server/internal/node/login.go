package node

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"errors"
	"html/template"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/server/internal/auth"
)

const maxLoginFormBytes = 16 << 10

// The page carries its own style, so that it works in a binary that was built without the course.
var (
	//go:embed login.html
	loginSource string
	//go:embed login.css
	loginStyle string

	loginPage   = template.Must(template.New("login").Parse(loginSource))
	styleDigest = sha256.Sum256([]byte(loginStyle))
	loginPolicy = "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(styleDigest[:]) + "'; " +
		"img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

func (g *guard) showLogin(w http.ResponseWriter, r *http.Request) {
	switch {
	case !g.authority.HasUsers():
		http.Redirect(w, r, afterLogin(r), http.StatusSeeOther)
	case !g.takesPasswords(r):
		writeLogin(w, r, errInClear)
	default:
		writeLogin(w, r, nil)
	}
}

func (g *guard) logIn(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxLoginFormBytes)
	if err := r.ParseForm(); err != nil {
		http.Error(w, "The form is malformed, or above the limit of 16 KiB.", http.StatusBadRequest)
		return
	}
	if g.authority.HasUsers() {
		p, err := g.checkPassword(r, strings.TrimSpace(r.PostForm.Get("name")), strings.TrimSpace(r.PostForm.Get("password")))
		if err != nil {
			writeLogin(w, r, err)
			return
		}
		g.sessions.close(sessionToken(r))
		http.SetCookie(w, sessionCookie(r, g.sessions.open(p, time.Now())))
	}
	http.Redirect(w, r, afterLogin(r), http.StatusSeeOther)
}

func (g *guard) logOut(w http.ResponseWriter, r *http.Request) {
	g.sessions.close(sessionToken(r))
	gone := sessionCookie(r, "")
	gone.MaxAge = -1
	http.SetCookie(w, gone)
	http.Redirect(w, r, loginPath, http.StatusSeeOther)
}

// afterLogin is the page that the caller wanted, if that is one of the console's.
func afterLogin(r *http.Request) string {
	next, err := url.Parse(r.URL.Query().Get("next"))
	if err != nil || !strings.HasPrefix(path.Clean(next.Path)+"/", consolePath+"/") || !strings.HasPrefix(next.Path, consolePath) {
		return consolePath
	}
	return (&url.URL{Path: next.Path, RawQuery: next.RawQuery}).String()
}

func writeLogin(w http.ResponseWriter, r *http.Request, failure error) {
	l := words.Choose(languageOf(r))
	page := struct {
		Language, OtherLanguage                  words.Language
		OtherName, Title, Name, Password, Submit string
		Style                                    template.CSS
		Next, Fault                              string
		Form                                     bool
	}{
		Language: l, Title: l.Say(words.LoginTitle), Name: l.Say(words.UserName), Password: l.Say(words.Password), Submit: l.Say(words.LogIn),
		Style: template.CSS(loginStyle), Next: afterLogin(r), Form: !errors.Is(failure, errInClear),
	}
	page.OtherLanguage, page.OtherName = words.Other(l)
	switch {
	case errors.Is(failure, errInClear):
		page.Fault = l.Say(words.LoginInClear)
	case errors.Is(failure, auth.ErrBusy):
		page.Fault = l.Say(words.LoginBusy)
	case failure != nil:
		page.Fault = l.Say(words.LoginWrong)
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", loginPolicy)
	if failure != nil {
		w.WriteHeader(statusOf(failure))
	}
	_ = loginPage.Execute(w, page) // it fails only if the caller has gone
}

// languageOf prefers the choice on this page, then that in the console, then the browser's.
func languageOf(r *http.Request) string {
	var console string
	if cookie, err := r.Cookie("glasslog-language"); err == nil {
		console = cookie.Value
	}
	return cmp.Or(r.URL.Query().Get("lang"), console, r.Header.Get("Accept-Language"))
}
