// Package webconsole serves the files of the serve command's console.
//
// The files hold no data. The page gets that from POST /v1/METHOD, as any other
// client does, so the console can do nothing that the table of methods cannot.
package webconsole

import (
	"embed"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/pageparts"
)

//go:embed page
var files embed.FS

// contentPolicy allows the console's own files and calls to its own server. Its last
// two directives make the browser refuse to parse any string as markup.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Handler serves the page at /, and its scripts and styles beside it.
func Handler() http.Handler {
	page, _ := fs.Sub(files, "page") // The name is valid.
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServerFS(page))
	mux.Handle("/parts.css", file(pageparts.Style))
	mux.Handle("/parts.js", file(pageparts.Script))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		mux.ServeHTTP(w, r)
	})
}

func file(content string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, path.Base(r.URL.Path), time.Time{}, strings.NewReader(content))
	})
}
