package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/glasslog/glasslog/internal/course"
	"github.com/glasslog/glasslog/internal/course/check"
	"github.com/glasslog/glasslog/internal/course/load"
	"github.com/glasslog/glasslog/lessons"
)

func lessonsCommand() *cobra.Command {
	var asJSON bool
	list := &cobra.Command{
		Use:   "list",
		Short: "List the course's lessons",
		Args:  noArguments,
		RunE:  action(func([]string) error { return listLessons(asJSON) }),
	}
	list.Flags().BoolVar(&asJSON, "json", false, "print a list of objects")
	var seeds uint64
	play := &cobra.Command{
		Use:   "check [PATH]...",
		Short: "Load and play lessons",
		Long:  "Load and play lessons: the course's own, or each PATH, which is a lesson's folder or a folder of them.",
		RunE:  action(func(paths []string) error { return checkLessons(paths, seeds) }),
	}
	play.Flags().Uint64Var(&seeds, "seeds", 2, "play each on `N` seeds, from its own up")
	command := &cobra.Command{
		Use:   "lessons",
		Short: "List the lessons, or check your own",
		Args:  noArguments,
		RunE:  func(*cobra.Command, []string) error { return errors.New("expected list or check") },
	}
	command.AddCommand(list, play)
	return command
}

func listLessons(asJSON bool) error {
	all, err := load.All(lessons.Files)
	if err != nil {
		return err
	}
	if asJSON {
		var listed []course.Listing
		for _, l := range all {
			listed = append(listed, l.Listing())
		}
		return printJSON(listed)
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, l := range all {
		fmt.Fprintf(table, "%d\t%s\t%s\n", l.Number, l.ID, l.Title[course.English])
	}
	return table.Flush()
}

func checkLessons(paths []string, seeds uint64) error {
	if seeds == 0 {
		return errors.New("--seeds must be at least 1")
	}
	if len(paths) == 0 {
		paths = []string{""}
	}
	var failures error
	for _, path := range paths {
		all, err := loadLessons(path)
		failures = errors.Join(failures, err, playAll(all, seeds))
	}
	return failures
}

func lessonsFlag(command *cobra.Command, dir *string) {
	command.Flags().StringVar(dir, "lessons", "", "a `DIR` of your own lessons, in place of the course's")
}

// loadLessons reads a lesson's folder, a folder of them or, without a path, the course's own.
func loadLessons(path string) ([]course.Lesson, error) {
	if path == "" {
		return load.All(lessons.Files)
	}
	files, err := lessonsAt(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	all, err := load.All(files)
	if err == nil && len(all) == 0 {
		err = fmt.Errorf("%s holds no lesson.yaml, and no folder with one", path)
	}
	return all, err
}

func playAll(all []course.Lesson, seeds uint64) (err error) {
	for i := range all {
		var total check.Report
		for n := uint64(0); n < seeds && total.Err == nil; n++ {
			report := check.Lesson(&all[i], n, nil)
			total = check.Report{Err: report.Err, Events: total.Events + report.Events, Largest: max(total.Largest, report.Largest)}
		}
		if total.Err != nil {
			fmt.Println("FAIL", all[i].ID)
			err = errors.Join(err, total.Err)
			continue
		}
		fmt.Printf("ok   %s (%d events, %d in the longest run)\n", all[i].ID, total.Events, total.Largest)
	}
	return err
}

// lessonsAt returns a folder whose sub-folders are the lessons that path names.
func lessonsAt(path string) (fs.FS, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, errors.New("it is a file: name the lesson's folder")
	}
	if _, err := os.Stat(filepath.Join(path, "lesson.yaml")); err != nil {
		return os.DirFS(path), nil
	}
	return oneFolder{os.DirFS(filepath.Dir(path)), info}, nil
}

// oneFolder hides a lesson's neighbours.
type oneFolder struct {
	fs.FS
	folder fs.FileInfo
}

func (o oneFolder) ReadDir(name string) ([]fs.DirEntry, error) {
	if name == "." {
		return []fs.DirEntry{fs.FileInfoToDirEntry(o.folder)}, nil
	}
	return fs.ReadDir(o.FS, name)
}
