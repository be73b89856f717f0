// Package site turns the assets and the lessons into the course's web site, to serve or to
// write out.
//
// Both ways give the same files. Every page is a directory with an index.html, and the engine
// is stored gzipped and unpacked by the page, so any static file server will do. The site
// loads nothing from another origin.
package site

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"html/template"
	"io/fs"
	"net/url"
	"path"
	"strings"

	"github.com/glasslog/glasslog/internal/course"
)

const (
	engineFile = "app.wasm.gz"
	indexFile  = "index.html"

	policy = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; " +
		"img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'"
)

//go:embed page.html
var pageSource string

var pageTemplate = template.Must(template.New("page").Parse(pageSource))

type file struct {
	data    []byte
	version string // of the content
}

type site struct {
	base  string // starts and ends with a slash
	files map[string]file
}

func build(assets fs.FS, lessons []course.Lesson, base string) (*site, error) {
	base, err := cleanBase(base)
	if err != nil {
		return nil, err
	}
	s := &site{base: base, files: map[string]file{}}
	if err := s.addAssets(assets); err != nil {
		return nil, fmt.Errorf("reading the site's assets: %w", err)
	}
	glue, err := wasmGlue()
	if err != nil {
		return nil, err
	}
	s.add("wasm_exec.js", glue)
	data, err := json.Marshal(lessons)
	if err != nil {
		return nil, err
	}
	s.add("lessons.json", data)

	styles, err := fs.Glob(assets, "*.css")
	if err != nil {
		return nil, err
	}
	var html bytes.Buffer
	if err := pageTemplate.Execute(&html, page{site: s, Styles: styles}); err != nil {
		return nil, err
	}
	s.add(indexFile, html.Bytes())
	for _, p := range appPages {
		s.add(p.path+indexFile, html.Bytes())
	}
	for _, lesson := range lessons {
		if !fs.ValidPath(lesson.ID) || lesson.ID == "." || strings.ContainsAny(lesson.ID, `/\`) {
			return nil, fmt.Errorf("the lesson id %q cannot name a directory", lesson.ID)
		}
		s.add("lessons/"+lesson.ID+"/"+indexFile, html.Bytes())
	}
	return s, nil
}

func (s *site) add(name string, data []byte) {
	sum := sha256.Sum256(data)
	s.files[name] = file{data: data, version: hex.EncodeToString(sum[:8])}
}

func (s *site) addAssets(assets fs.FS) error {
	return fs.WalkDir(assets, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			return err
		}
		data, err := fs.ReadFile(assets, name)
		s.add(name, data)
		return err
	})
}

// cleanBase takes a path with or without its outer slashes.
func cleanBase(base string) (string, error) {
	inner := strings.Trim(strings.TrimSpace(base), "/")
	if inner == "" {
		return "/", nil
	}
	if !fs.ValidPath(inner) || inner == "." || strings.ContainsAny(inner, `:?#%\`) {
		return "", fmt.Errorf("the base %q is not a plain URL path such as /kafka/", base)
	}
	return "/" + inner + "/", nil
}

// page is what page.html is filled in from.
type page struct {
	site   *site
	Styles []string
}

func (p page) Base() string     { return p.site.base }
func (p page) Policy() string   { return policy }
func (p page) EngineBytes() int { return len(p.site.files[engineFile].data) }

// Link names a file with its version, so that no cache can pair an old file with a new page.
func (p page) Link(name string) string {
	link := url.URL{Path: path.Join(p.site.base, name), RawQuery: "v=" + p.site.files[name].version}
	return link.String()
}

// Engine is empty in a build without the wasm.
func (p page) Engine() string {
	if p.EngineBytes() == 0 {
		return ""
	}
	return p.Link(engineFile)
}
