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

type loginWords struct {
	Language, Title, Name, Password, Submit string
	OtherLanguage, OtherName                string
	wrong, busy, inClear                    string
}

var (
	englishLogin = loginWords{
		Language: "en", Title: "Log in to the console", Name: "User name", Password: "Password", Submit: "Log in",
		OtherLanguage: "zh-CN", OtherName: "中文",
		wrong:   "The user name or the password is wrong.",
		busy:    "Too many logins are failing from your address. Try again in a moment.",
		inClear: errInClear.Error(),
	}
	chineseLogin = loginWords{
		Language: "zh-CN", Title: "登录控制台", Name: "用户名", Password: "密码", Submit: "登录",
		OtherLanguage: "en", OtherName: "English",
		wrong:   "用户名或密码不正确。",
		busy:    "来自你的地址的登录失败次数过多，请稍后再试。",
		inClear: "此节点不接受其他机器通过明文 HTTP 发来的密码。请在启动时加上 --tls-cert 和 --tls-key；如果 TLS 由前置代理负责，则加上 --insecure。",
	}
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
	page := struct {
		loginWords
		Style       template.CSS
		Next, Fault string
		Form        bool
	}{loginWords: englishLogin, Style: template.CSS(loginStyle), Next: afterLogin(r), Form: !errors.Is(failure, errInClear)}
	if strings.HasPrefix(strings.ToLower(languageOf(r)), "zh") {
		page.loginWords = chineseLogin
	}
	switch {
	case errors.Is(failure, errInClear):
		page.Fault = page.inClear
	case errors.Is(failure, auth.ErrBusy):
		page.Fault = page.busy
	case failure != nil:
		page.Fault = page.wrong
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
