// Command browser is the course's page. It is built for js/wasm, and static's boot.js starts it.
package main

import (
	"encoding/json"
	"log"

	goapp "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app"
)

func main() {
	if !goapp.IsClient {
		log.Fatal("this program runs only in a browser: use `glasslog learn`")
	}
	given := goapp.Window().Get("glasslog")
	read := func(line int, into any) {
		if err := json.Unmarshal([]byte(given.Get("lessons").Index(line).String()), into); err != nil {
			log.Fatalf("reading the lessons: %v", err)
		}
	}
	site := &app.Site{Base: given.Get("base").String()}
	read(0, &site.Lessons)
	site.Complete = func(i int) { read(i+1, &site.Lessons[i]) }
	limitGarbage(struct{}{})
	app.Run(site)
}
