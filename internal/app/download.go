package app

import "github.com/maxence-charriere/go-app/v10/pkg/app"

// download has the browser save data as a file.
func download(name string, data []byte) {
	window := app.Window()
	bytes := window.Get("Uint8Array").New(len(data))
	app.CopyBytesToJS(bytes, data)
	blob := window.Get("Blob").New(window.Get("Array").Call("of", bytes), map[string]any{"type": "application/octet-stream"})
	address := window.Get("URL").Call("createObjectURL", blob)
	link := window.Get("document").Call("createElement", "a")
	link.Set("href", address)
	link.Set("download", name)
	link.Call("click")
	window.Get("URL").Call("revokeObjectURL", address)
}

// readChosenFile is for the change event of a file input. It gives take the file's first bytes,
// up to most, or none if it cannot be read. The same file can then be chosen again.
func readChosenFile(ctx app.Context, most int, take func(data []byte)) {
	input := ctx.JSSrc()
	if input.Get("files").Length() == 0 {
		return
	}
	read := input.Get("files").Index(0).Call("slice", 0, most).Call("arrayBuffer")
	input.Set("value", "")
	var settled app.Func
	settled = app.FuncOf(func(_ app.Value, result []app.Value) any {
		settled.Release()
		bytes := app.Window().Get("Uint8Array").New(result[0]) // an error makes an empty one
		data := make([]byte, bytes.Length())
		app.CopyBytesToGo(data, bytes)
		ctx.Dispatch(func(app.Context) { take(data) })
		return nil
	})
	read.Call("then", settled, settled)
}
