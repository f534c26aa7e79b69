// Package report writes a replay as one self-contained web page.
//
// Users' text reaches the page only as JSON data, which the script puts in text
// nodes. A content security policy allows that one script and no request.
package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"

	"github.com/tinyhumansai/tinyeventqueues/internal/printable"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

var (
	//go:embed page/page.html
	markup string
	//go:embed page/page.css
	style string
	//go:embed page/data.js
	dataScript string
	//go:embed page/charts.js
	chartsScript string
	//go:embed page/tables.js
	tablesScript string
)

// Write writes the page for a replay of events. The title names their origin.
func Write(w io.Writer, title string, events []event.Event, replayed pipeline.Replayed) error {
	page, err := template.New("page").Parse(markup)
	if err != nil {
		return err
	}
	script := dataScript + chartsScript + tablesScript
	return page.Execute(w, struct {
		Title, Policy string
		Style         template.CSS
		Script        template.JS
		Data          data
	}{
		Title:  printable.Line(title),
		Policy: "default-src 'none'; base-uri 'none'; form-action 'none'; style-src " + hash(style) + "; script-src " + hash(script),
		Style:  template.CSS(style),
		Script: template.JS(script),
		Data:   newData(events, replayed),
	})
}

func hash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
