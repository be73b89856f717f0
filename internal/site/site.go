// Package site turns the assets and the lessons into the course's web site, to serve or to
// write out.
//
// Both ways give the same files. Every page is a directory with an index.html, and the engine
// is stored gzipped and unpacked by the page, so any static file server will do. An asset's name
// holds the hash of its content, so no cache or server can pair a page with another build's
// file. The site loads nothing from another origin.
package site

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/glasslog/glasslog/internal/course"
)

const (
	assetsDir       = "assets/"
	engineFile      = "app.wasm.gz"
	bootFile        = "boot.js"
	preferencesFile = "preferences.js"
	indexFile       = "index.html"

	policy = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; " +
		"img-src 'self'; font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'"
)

type file struct {
	data    []byte
	version string // of the content
}

type site struct {
	base    string // starts and ends with a slash
	lessons []course.Lesson
	files   map[string]file   // by path under the base
	assets  map[string]string // the path of each, by its plain name
	version string            // of the whole build
}

func build(assets fs.FS, lessons []course.Lesson, base string) (*site, error) {
	base, err := cleanBase(base)
	if err != nil {
		return nil, err
	}
	s := &site{base: base, lessons: lessons, files: map[string]file{}, assets: map[string]string{}}
	if err := s.addAssets(assets); err != nil {
		return nil, fmt.Errorf("reading the site's assets: %w", err)
	}
	glue, err := wasmGlue()
	if err != nil {
		return nil, err
	}
	s.addAsset("wasm_exec.js", glue)
	if err := s.addLessons(); err != nil {
		return nil, err
	}
	if err := s.addReference(); err != nil {
		return nil, fmt.Errorf("writing the reference: %w", err)
	}
	s.version = versionOf(fmt.Append(nil, s.assets, appPages, pageSource, workerSource))

	pages, err := s.pages()
	if err != nil {
		return nil, err
	}
	for path, p := range pages {
		html, err := p.render()
		if err != nil {
			return nil, err
		}
		s.add(path+indexFile, html)
	}
	return s, s.addWorker(slices.Sorted(maps.Keys(pages)))
}

// pages lists them by path under the base.
func (s *site) pages() (map[string]page, error) {
	pages := map[string]page{"": {site: s}}
	for _, p := range appPages {
		pages[p.path] = page{site: s, Title: say(p.title), Summary: say(p.summary)}
	}
	for _, lesson := range s.lessons {
		if !fs.ValidPath(lesson.ID) || lesson.ID == "." || strings.ContainsAny(lesson.ID, `/\`) {
			return nil, fmt.Errorf("the lesson id %q cannot name a directory", lesson.ID)
		}
		pages[lessonPath(lesson)] = page{site: s, Title: lesson.Title, Summary: lesson.Summary, Lesson: &lesson}
	}
	return pages, nil
}

func lessonPath(lesson course.Lesson) string { return "lessons/" + lesson.ID + "/" }

func versionOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

func (s *site) add(path string, data []byte) {
	s.files[path] = file{data: data, version: versionOf(data)}
}

// address is a path under the base, as a URL has it.
func (s *site) address(path string) string {
	return (&url.URL{Path: s.base + path}).EscapedPath()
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
