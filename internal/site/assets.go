package site

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/glasslog/glasslog/internal/course"
)

func (s *site) addAsset(name string, data []byte) {
	f := file{data: data, version: versionOf(data)}
	stem, extension, _ := strings.Cut(name, ".")
	s.assets[name] = assetsDir + stem + "-" + f.version + "." + extension
	s.files[s.assets[name]] = f
}

// addAssets joins the style sheets into one, in the order of their names. In them, url(NAME)
// means another asset.
func (s *site) addAssets(assets fs.FS) error {
	var style []byte
	err := fs.WalkDir(assets, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			return err
		}
		data, err := fs.ReadFile(assets, name)
		if path.Ext(name) == ".css" {
			style = append(style, data...)
		} else {
			s.addAsset(name, data)
		}
		return err
	})
	for name, at := range s.assets {
		style = bytes.ReplaceAll(style, []byte("url("+name+")"), []byte("url("+strings.TrimPrefix(at, assetsDir)+")"))
	}
	s.addAsset("style.css", style)
	return err
}

// addLessons writes a line of JSON with all their headlines, and then a line for each whole
// lesson. The page so parses only those that are opened.
func (s *site) addLessons() error {
	headlines := make([]course.Lesson, len(s.lessons))
	for i, l := range s.lessons {
		headlines[i] = course.Lesson{
			ID: l.ID, Kind: l.Kind, Number: l.Number, Chapter: l.Chapter, ChapterTitle: l.ChapterTitle, Title: l.Title, Summary: l.Summary,
		}
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	lines := json.NewEncoder(packer)
	lines.SetEscapeHTML(false)
	if err := lines.Encode(headlines); err != nil {
		return err
	}
	for _, lesson := range s.lessons {
		if err := lines.Encode(lesson); err != nil {
			return err
		}
	}
	err := packer.Close()
	s.addAsset("lessons.gz", packed.Bytes())
	return err
}

// linksTo gives the addresses of the assets of one kind, in the order of their names.
func (s *site) linksTo(extension string, except ...string) []string {
	var links []string
	for _, name := range slices.Sorted(maps.Keys(s.assets)) {
		if strings.HasSuffix(name, extension) && !slices.Contains(except, name) {
			links = append(links, s.address(s.assets[name]))
		}
	}
	return links
}
