package main

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"sync"

	"github.com/spf13/cobra"

	"github.com/glasslog/glasslog/internal/site"
	"github.com/glasslog/glasslog/server/internal/console"
	"github.com/glasslog/glasslog/server/internal/node"
	"github.com/glasslog/glasslog/static"
)

var errNoCourse = errors.New("this binary was built without the course: run `make build` in a clone of glasslog, and use bin/glasslog")

func hasCourse() bool {
	_, err := fs.Stat(static.Files, "app.wasm.gz")
	return err == nil
}

// lazyCourse renders the course when it or the console is first asked for, which takes longer
// than starting a broker. It works without the course too: its pages then say how to get it.
type lazyCourse func() (http.Handler, error)

var _ console.Course = lazyCourse(nil)

func courseHandler() lazyCourse {
	return sync.OnceValues(func() (http.Handler, error) { return handlerOf("") })
}

func (load lazyCourse) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	pages, err := load()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	pages.ServeHTTP(w, r)
}

func (load lazyCourse) Asset(name string) (address string) {
	if pages, err := load(); err == nil {
		address = pages.(console.Course).Asset(name)
	}
	return address
}

func (load lazyCourse) Lesson(id, language string) (address, title string) {
	if pages, err := load(); err == nil {
		address, title = pages.(console.Course).Lesson(id, language)
	}
	return address, title
}

// handlerOf serves the lessons in a folder or, without one, the course's own.
func handlerOf(dir string) (http.Handler, error) {
	all, err := loadLessons(dir)
	if err != nil {
		return nil, err
	}
	return site.Handler(static.Files, all, "/")
}

func announceCourse(origin string) {
	if hasCourse() {
		fmt.Printf("The course is at %s/\n", origin)
		return
	}
	fmt.Printf("HTTP is at %s/ but %v\n", origin, errNoCourse)
}

// announcePages says where serve's HTTP listener is.
func announcePages(address string, tls bool) {
	origin := "http://" + address
	if tls {
		origin = "https://" + address
	}
	announceCourse(origin)
	fmt.Printf("The console is at %s/console\n", origin)
}

func learnCommand() *cobra.Command {
	var address, dir string
	var insecure bool
	command := &cobra.Command{
		Use:   "learn",
		Short: "Serve the course alone",
		Args:  noArguments,
		RunE:  action(func([]string) error { return learn(address, dir, insecure) }),
	}
	command.Flags().StringVar(&address, "http", "127.0.0.1:8080", "`HOST:PORT` to listen on")
	lessonsFlag(command, &dir)
	command.Flags().BoolVar(&insecure, "insecure", false, "allow listening beyond loopback")
	return command
}

func learn(address, dir string, insecure bool) error {
	signalled := firstSignal()
	web, err := node.ListenWeb(address, insecure)
	if err != nil {
		return err
	}
	defer web.Close()
	pages, err := handlerOf(dir)
	if err != nil {
		return err
	}
	if !hasCourse() {
		return errNoCourse
	}
	web.Serve(pages, slog.Default())
	announceCourse("http://" + web.Addr())
	<-signalled
	return nil
}

func siteCommand() *cobra.Command {
	var base, own string
	command := &cobra.Command{
		Use:   "site DIR",
		Short: "Write the course as static files",
		Args:  oneArgument("the directory to write"),
		RunE:  action(func(args []string) error { return writeSite(args[0], base, own) }),
	}
	lessonsFlag(command, &own)
	command.Flags().StringVar(&base, "base", "/", "the `PATH` under which the site will be published")
	return command
}

func writeSite(dir, base, own string) error {
	if !hasCourse() {
		return errNoCourse
	}
	all, err := loadLessons(own)
	if err != nil {
		return err
	}
	if err := site.Write(dir, static.Files, all, base); err != nil {
		return err
	}
	fmt.Printf("Wrote the course to %s\n", dir)
	return nil
}
