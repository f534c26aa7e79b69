// Package pageparts holds the style and the script that the replay report and the
// console share, so that the two look and read alike.
package pageparts

import _ "embed"

// Style is the shared style sheet.
//
//go:embed parts.css
var Style string

// Script is the shared JavaScript module. Its files are joined and import nothing,
// because the report is a single file that can load no other.
var Script = domScript + wordsScript + chartsScript + widgetsScript

var (
	//go:embed dom.js
	domScript string
	//go:embed words.js
	wordsScript string
	//go:embed charts.js
	chartsScript string
	//go:embed widgets.js
	widgetsScript string
)
