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

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/funnel"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/pageparts"
	"github.com/tinyhumansai/tinyeventqueues/internal/printable"
)

var (
	//go:embed page/page.html
	markup string
	//go:embed page/page.css
	ownStyle string
	//go:embed page/data.js
	dataScript string
	//go:embed page/tiles.js
	tilesScript string
	//go:embed page/charts.js
	chartsScript string
	//go:embed page/tables.js
	tablesScript string
	//go:embed page/filter.js
	filterScript string
	//go:embed page/list.js
	listScript string
	//go:embed page/main.js
	mainScript string
)

// ownScript ends with main.js, which runs at once and uses the constants of the other files.
var ownScript = dataScript + tilesScript + chartsScript + tablesScript + filterScript + listScript + mainScript

// Listed returns how many events the page lists.
func (r *Report) Listed() int { return r.list.events }

// Write writes the page. The title names the events' origin, and record is empty
// unless they came from a journal.
func (r *Report) Write(w io.Writer, title string, summary funnel.Summary, record []funnel.RecordCount) error {
	page, err := template.New("page").Parse(markup)
	if err != nil {
		return err
	}
	style, script := pageparts.Style+ownStyle, pageparts.Script+ownScript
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
		Data: data{
			Summary: summary, Record: record, Sources: r.sources.data(), Timeline: r.timeline.data(),
			Events: r.list.rows(), LeftOut: r.list.leftOut(summary),
		},
	})
}

func hash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
