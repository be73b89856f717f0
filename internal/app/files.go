package app

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/shell"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/view"
)

// A page of a segment ends with the batch that takes its text past dumpPage bytes, and is cut at dumpMost.
const (
	dumpPage = 8 << 10
	dumpMost = 128 << 10
)

// fileBrowser is the Files inspector.
type fileBrowser struct {
	place   filePlace
	earlier []int64 // where the pages before this one begin
	seen    glimpse[filePlace, fileView]
}

// filePlace is what the learner has chosen. What does not exist stands for the first that does.
type filePlace struct {
	broker    proto.NodeID
	dir, name string
	position  int64
}

// fileView is a page of a file, and the files around it.
type fileView struct {
	filePlace
	root       string // of the broker's files, in a script
	dirs       []string
	files      []disk.Entry
	size, next int64
	text       string
	cut        bool
}

func (v fileView) path() string { return path.Join(v.dir, v.name) }

func isSegment(name string) bool { return strings.HasSuffix(name, ".log") }

func (b *fileBrowser) change(field, value string) {
	b.place, b.earlier = b.seen.value.filePlace, nil
	b.place.position = 0
	switch field {
	case "broker":
		number, _ := strconv.Atoi(value)
		b.place.broker = proto.NodeID(number)
	case "directory":
		b.place.dir, b.place.name = value, ""
	case "file":
		b.place.name = value
	}
}

func (b *fileBrowser) turn(to string) {
	v := b.seen.value
	if b.place = v.filePlace; to == "later" {
		b.earlier, b.place.position = append(b.earlier, v.position), v.next
	} else if n := len(b.earlier); n > 0 {
		b.earlier, b.place.position = b.earlier[:n-1], b.earlier[n-1]
	}
}

// viewFile reads a page from the disk of a broker.
func viewFile(lab *sim.Lab, place filePlace) fileView {
	v := fileView{filePlace: place}
	if files, _ := lab.Disk(v.broker); files == nil {
		v.broker = 1
	}
	files, root := lab.Disk(v.broker)
	v.root = root
	entries, _ := files.List(".") // a disk in memory always has its root
	var internal []string
	for _, e := range entries {
		if e.IsDir && strings.HasPrefix(e.Name, "__") {
			internal = append(internal, e.Name)
		} else if e.IsDir {
			v.dirs = append(v.dirs, e.Name)
		}
	}
	if v.dirs = slices.Concat(v.dirs, internal, []string{"."}); !slices.Contains(v.dirs, v.dir) {
		v.dir = v.dirs[0]
	}
	entries, _ = files.List(v.dir)
	if v.files = slices.DeleteFunc(entries, func(e disk.Entry) bool { return e.IsDir }); len(v.files) == 0 {
		v.name = ""
		return v
	}
	at := slices.IndexFunc(v.files, func(e disk.Entry) bool { return e.Name == v.name })
	if at < 0 {
		at = max(0, slices.IndexFunc(v.files, func(e disk.Entry) bool { return isSegment(e.Name) }))
	}
	if v.name, v.size = v.files[at].Name, v.files[at].Size; v.path() != path.Join(place.dir, place.name) || v.position >= v.size {
		v.position = 0
	}
	if file, err := files.Open(v.path()); err == nil && isSegment(v.name) {
		defer file.Close()
		if v.text, v.next, err = shell.DumpPage(file, v.path(), v.position, dumpPage, codec.All); err != nil {
			v.text, v.next = err.Error(), v.size
		}
		v.text, v.cut = strings.ToValidUTF8(v.text[:min(len(v.text), dumpMost)], "\uFFFD"), len(v.text) > dumpMost
	}
	return v
}

// fileBytes is the whole of the file on show, as it is now.
func fileBytes(lab *sim.Lab, v fileView) ([]byte, error) {
	files, _ := lab.Disk(v.broker)
	return disk.ReadFile(files, v.path())
}

func (w *workbench) downloadFile() {
	v := w.inspecting.files.seen.value
	w.session.Shown().Inspect(func(lab *sim.Lab) {
		// If retention has just deleted it, the next picture shows that.
		if data, err := fileBytes(lab, v); err == nil {
			download(v.name, data)
		}
	})
}

func (w *workbench) filesPanel() app.UI {
	b := &w.inspecting.files
	b.seen.refresh(w.session, b.place, viewFile)
	return w.listening().Body(b.fields(w.Language, w.picture.Cluster), w.presentNote(), b.seen.value.draw(w.Language))
}

func (b *fileBrowser) fields(l words.Language, cluster view.Cluster) app.UI {
	v := b.seen.value
	var brokers, dirs, files []offer
	for _, p := range cluster.Processes {
		if p.Role == view.Broker {
			brokers = append(brokers, offer{p.Name, p.Name})
		}
	}
	for _, dir := range v.dirs {
		dirs = append(dirs, offer{dir, cmp.Or(only(dir == ".", v.root), dir)})
	}
	for _, f := range v.files {
		files = append(files, offer{f.Name, l.Say(words.FilesSized, f.Name, f.Size)})
	}
	return app.Div().Class("fields").Body(
		chooser("files", "broker", l.Say(words.FilesBroker), brokers, fmt.Sprint(v.broker)),
		chooser("files", "directory", l.Say(words.FilesDirectory), dirs, v.dir),
		chooser("files", "file", l.Say(words.FilesFile), files, v.name),
		app.Div().Class("turns").Body(
			turnButton("files", "earlier", l.Say(words.BrowseEarlier), v.position > 0),
			turnButton("files", "later", l.Say(words.BrowseLater), isSegment(v.name) && v.next < v.size),
			control("download", "").ID("files-download").Class("turn").Aria("disabled", v.name == "").Text(l.Say(words.FilesDownload)),
		),
	)
}

func (v fileView) draw(l words.Language) app.UI {
	remark := func(text words.Phrase) app.UI { return app.P().Class("label").Text(l.Say(text)) }
	switch {
	case v.name == "":
		return remark(words.FilesNone)
	case v.size == 0:
		return remark(words.FilesEmpty)
	case !isSegment(v.name):
		return remark(words.FilesUndecoded)
	}
	return app.Div().Body(
		app.Div().ID("files-command").Body(
			app.P().Class("label").Text(l.Say(words.FilesDecoded, v.position, v.next, v.size)),
			listing("kafka-dump-log.sh --files "+path.Join(v.root, v.path())+" "+shell.DumpFlag(v.dir)),
		),
		app.Pre().ID("files-dump").Class("dump").Body(setOffBatches(v.text)...),
		optional(v.cut, remark(words.FilesCut)),
	)
}

// setOffBatches makes a heading of each batch's line in a dump, in which the values stand out.
func setOffBatches(dump string) (parts []app.UI) {
	var records strings.Builder
	for line := range strings.Lines(dump) {
		// A value may hold lines that look the same, but cannot make elements without end.
		const longestHeading, mostParts = 500, 100
		if !strings.HasPrefix(line, "baseOffset: ") || len(line) > longestHeading || len(parts) > mostParts {
			records.WriteString(line)
			continue
		}
		var fields []app.UI
		for pair := range slices.Chunk(strings.SplitAfter(line, " "), 2) {
			fields = append(fields, app.Span().Body(app.Text(pair[0]), app.B().Text(strings.Join(pair[1:], ""))))
		}
		parts = append(parts, app.Text(records.String()), app.Span().Class("batch").Body(fields...))
		records.Reset()
	}
	return append(parts, app.Text(records.String()))
}
