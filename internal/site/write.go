package site

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/glasslog/glasslog/internal/course"
)

// maxFileBytes is the largest asset that Cloudflare takes.
const maxFileBytes = 25 << 20

// Write puts the site into dir, to be published under the path base. It creates dir,
// replaces files of the site's own names and leaves any others alone.
func Write(dir string, assets fs.FS, lessons []course.Lesson, base string) error {
	s, err := build(assets, lessons, base)
	if err != nil {
		return err
	}
	// Cloudflare and Netlify send the headers that this file lists.
	rules := []byte("/*\n")
	for _, header := range headers {
		rules = fmt.Appendf(rules, "  %s: %s\n", header[0], header[1])
	}
	s.add("_headers", rules)

	names := slices.Sorted(maps.Keys(s.files))
	for _, name := range names {
		if size := len(s.files[name].data); size > maxFileBytes {
			return fmt.Errorf("%s has %d bytes, above the limit of 25 MiB for one file of the site", name, size)
		}
	}
	for _, name := range names {
		target := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return fmt.Errorf("writing the site: %w", err)
		}
		if err := os.WriteFile(target, s.files[name].data, 0o644); err != nil {
			return fmt.Errorf("writing the site: %w", err)
		}
	}
	return nil
}
