package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/course"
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
	check := &cobra.Command{
		Use:   "check [PATH]...",
		Short: "Load and play lessons",
		Long:  "Load and play lessons: the course's own, or each PATH, which is a lesson's folder or a folder of them.",
		RunE:  action(checkLessons),
	}
	command := &cobra.Command{
		Use:   "lessons",
		Short: "List the lessons, or check your own",
		Args:  noArguments,
		RunE:  func(*cobra.Command, []string) error { return errors.New("expected list or check") },
	}
	command.AddCommand(list, check)
	return command
}

type listedLesson struct {
	ID      string      `json:"id"`
	Number  int         `json:"number"`
	Chapter int         `json:"chapter"`
	Title   course.Text `json:"title"`
	Summary course.Text `json:"summary"`
}

func listLessons(asJSON bool) error {
	all, err := load.All(lessons.Files)
	if err != nil {
		return err
	}
	if asJSON {
		var listed []listedLesson
		for _, l := range all {
			listed = append(listed, listedLesson{l.ID, l.Number, l.Chapter, l.Title, l.Summary})
		}
		return printJSON(listed)
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, l := range all {
		fmt.Fprintf(table, "%d\t%s\t%s\n", l.Number, l.ID, l.Title[course.English])
	}
	return table.Flush()
}

func checkLessons(paths []string) error {
	if len(paths) == 0 {
		return checkAll(lessons.Files)
	}
	var failures error
	for _, path := range paths {
		files, err := lessonsAt(path)
		if err == nil {
			err = checkAll(files)
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", path, err))
		}
	}
	return failures
}

func checkAll(files fs.FS) error {
	all, err := load.All(files)
	if err != nil {
		return err
	}
	if len(all) == 0 {
		return errors.New("it holds no lesson.yaml, and no folder with one")
	}
	for i := range all {
		failure := playLesson(&all[i])
		if failure != nil {
			fmt.Println("FAIL", all[i].ID)
			err = errors.Join(err, fmt.Errorf("%s: %w", all[i].ID, failure))
			continue
		}
		fmt.Println("ok  ", all[i].ID)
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

func newLab(seed uint64) course.Lab { return sim.New(sim.Options{Seed: seed, Codecs: codec.All}) }

// playLesson makes sure that the lesson can be finished, and only by doing something.
func playLesson(lesson *course.Lesson) error {
	player := course.NewPlayer(lesson, newLab(lesson.Seed))
	if _, err := player.Run(lesson.Setup); err != nil {
		return fmt.Errorf("the set-up: %w", err)
	}
	var failures error
	for i := range lesson.Steps {
		step := &lesson.Steps[i]
		var err error
		switch step.Kind {
		case course.Act:
			err = playActions(step, player)
		case course.Compare:
			err = playCounterRun(step, lesson.Seed)
		case course.Challenge:
			err = playChallenge(step, lesson.Seed)
		}
		if err != nil {
			return fmt.Errorf("step %s: %w", step.ID, err)
		}
	}
	for i, step := range lesson.Steps {
		if step.Kind == course.Predict && player.Right(&lesson.Steps[i]) == "" {
			failures = errors.Join(failures, fmt.Errorf("step %s: no choice comes true", step.ID))
		}
	}
	return failures
}

func playActions(step *course.Step, player *course.Player) error {
	if player.Done(step) {
		return errors.New("its goals are met before it begins")
	}
	for _, action := range step.Actions {
		if _, err := player.Run(action.Script); err != nil {
			return fmt.Errorf("action %s: %w", action.ID, err)
		}
	}
	if at := slices.IndexFunc(step.Goals, func(goal course.Goal) bool { return !player.Met(goal.ID) }); at >= 0 {
		return fmt.Errorf("its actions do not meet goal %s %q", step.Goals[at].ID, step.Goals[at].When)
	}
	return nil
}

func playCounterRun(step *course.Step, seed uint64) error {
	comparison, err := course.RunCounter(step, seed, newLab)
	if err == nil && !comparison.AsExpected {
		return fmt.Errorf("the counter-run does not end with %q", step.Counter.Expect)
	}
	return err
}

func playChallenge(step *course.Step, seed uint64) error {
	if verdict := course.Grade(step, step.Task.Solution, seed, newLab); !verdict.Passed {
		return errors.Join(fmt.Errorf("the solution fails on seed %d", verdict.Seed), verdict.Err)
	}
	for _, answer := range append([]string{"", step.Task.Starter}, step.Task.Wrong...) {
		verdict := course.Grade(step, answer, seed, newLab)
		if verdict.Err != nil {
			return fmt.Errorf("the wrong answer %q does not run: %w", answer, verdict.Err)
		}
		if verdict.Passed {
			return fmt.Errorf("the wrong answer %q passes", answer)
		}
	}
	return nil
}
