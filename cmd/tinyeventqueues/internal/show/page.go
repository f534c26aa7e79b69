package show

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tinyhumansai/tinyeventqueues/internal/printable"
)

// A Page gathers lines and tables. Each line and cell passes through
// [printable.Line], so no caller can let a control code through. The zero value is empty.
type Page struct {
	text bytes.Buffer
}

// Line adds one formatted line.
func (p *Page) Line(format string, args ...any) {
	p.text.WriteString(strings.TrimRight(printable.Line(fmt.Sprintf(format, args...)), " "))
	p.text.WriteByte('\n')
}

// Table adds rows in columns, after a blank line. Each letter of align, l or r,
// says which side its column keeps to.
func (p *Page) Table(align string, rows [][]string) {
	widths := make([]int, len(align))
	width := func(cell string) int { return utf8.RuneCountInString(printable.Line(cell)) }
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], width(cell))
		}
	}
	p.Gap()
	for _, row := range rows {
		cells := slices.Clone(row)
		for i, cell := range cells {
			if padding := strings.Repeat(" ", widths[i]-width(cell)); align[i] == 'r' {
				cells[i] = padding + cell
			} else {
				cells[i] += padding
			}
		}
		p.Line("%s", strings.Join(cells, "  "))
	}
}

// Facts adds a table of names and values, leaving out the empty values.
func (p *Page) Facts(rows [][]string) {
	p.Table("ll", slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" }))
}

// Gap adds a blank line, unless the page is empty.
func (p *Page) Gap() {
	if p.text.Len() > 0 {
		p.text.WriteByte('\n')
	}
}

// WriteTo writes the page to w, and empties it.
func (p *Page) WriteTo(w io.Writer) (int64, error) { return p.text.WriteTo(w) }
