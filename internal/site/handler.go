package site

import (
	"bytes"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/glasslog/glasslog/internal/course"
)

// headers go with every file. A page repeats the policy, for servers that send none.
var headers = [][2]string{
	{"Content-Security-Policy", policy + "; frame-ancestors 'none'"},
	{"X-Content-Type-Options", "nosniff"},
}

// forEver is how long an asset may be cached, since other content gets another name.
const forEver = "max-age=31536000, immutable"

// Handler serves the site under the path base, which requests must still have in front.
func Handler(assets fs.FS, lessons []course.Lesson, base string) (http.Handler, error) {
	s, err := build(assets, lessons, base)
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for _, header := range headers {
		w.Header().Set(header[0], header[1])
	}
	name, f, found := s.find(r.URL.Path)
	if !found {
		if _, _, isPage := s.find(r.URL.Path + "/"); isPage {
			page := url.URL{Path: r.URL.Path + "/", RawQuery: r.URL.RawQuery}
			http.Redirect(w, r, page.String(), http.StatusFound)
			return
		}
		http.NotFound(w, r)
		return
	}
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "the course takes only GET and HEAD", http.StatusMethodNotAllowed)
		return
	}
	w.Header().Set("ETag", `"`+f.version+`"`)
	w.Header().Set("Cache-Control", "no-cache")
	if strings.HasPrefix(name, assetsDir) {
		w.Header().Set("Cache-Control", forEver)
	}
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(f.data))
}

func (s *site) find(path string) (name string, f file, found bool) {
	name, inside := strings.CutPrefix(path, s.base)
	if strings.HasSuffix(path, "/") {
		name += indexFile
	}
	f, found = s.files[name]
	return name, f, found && inside
}
