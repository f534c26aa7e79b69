package reading

import (
	"bytes"
	"math"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/lexicon"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/tokens"
)

// Figures holds the first measurements in an event, in order.
type Figures [3]Figure

// A Figure is one measurement. The zero value is none.
type Figure struct {
	Value float32
	Unit  Unit
}

// A Unit says what sort of thing a figure measures.
type Unit uint8

// The units. Their numbers are stored.
const (
	NoFigure Unit = iota
	Quantity
	Percent
	Money
)

const (
	// jumpFactor is how many times greater a quantity or a sum must be to have
	// jumped. It must also reach jumpFactor, since 0 and then 1 is no jump.
	jumpFactor = 10
	// jumpPoints is how far a percentage must move, either way.
	jumpPoints = 25
	// nearlyFull is the percentage from which a smaller rise can be news.
	nearlyFull = 95
)

// JumpsFrom reports whether f is far outside the range from low to high, in which
// the same figure has been before.
func (f Figure) JumpsFrom(low, high Figure) bool {
	if f.Unit == NoFigure || f.Unit != high.Unit {
		return false
	}
	if f.Unit == Percent && (f.Value >= high.Value+jumpPoints || f.Value <= low.Value-jumpPoints) {
		return true
	}
	return f.Value >= jumpFactor*max(high.Value, 1)
}

// NearsFullFrom reports whether f is a percentage that has used up three quarters of what was
// left at an earlier figure, and is at least nearlyFull. For a disk, 80% to 95% is such a rise.
func (f Figure) NearsFullFrom(earlier Figure) bool {
	left, leftBefore := 100-f.Value, 100-earlier.Value
	return f.Unit == Percent && earlier.Unit == Percent && f.Value >= nearlyFull && leftBefore > 0 && 4*left <= leftBefore
}

// scales brings the units of one measure to a common scale. The units of age scale
// to zero: "down for 90 minutes" grows by itself, and so is no figure.
var scales = map[string]float64{
	"ms": 1, "s": 1e3, "sec": 1e3, "secs": 1e3, "second": 1e3, "seconds": 1e3,
	"b": 1, "bytes": 1, "kb": 1e3, "kib": 1e3, "mb": 1e6, "mib": 1e6, "gb": 1e9, "gib": 1e9, "tb": 1e12, "tib": 1e12, "k": 1e3,
	"m": 0, "min": 0, "mins": 0, "minute": 0, "minutes": 0, "h": 0, "hour": 0, "hours": 0, "d": 0, "day": 0, "days": 0,
}

// figures returns the numbers in the text that measure something, and then the
// payload's amount if there is room. Percentages and sums displace other numbers.
func (t *text) figures(amount Figure) (figures Figures) {
	count := 0
	for _, plain := range [...]bool{false, true} {
		for i := 0; i < len(t.tokens) && count < len(figures); i++ {
			if t.at(i).Class != tokens.Number || t.at(i).Has(tokens.Percent|tokens.Money) == plain {
				continue
			}
			figures[count] = t.figure(i)
			if figures[count].Unit != NoFigure {
				count++
			}
		}
		if !plain && count < len(figures) && amount.Unit != NoFigure {
			figures[count] = amount
			count++
		}
	}
	return figures
}

func (t *text) figure(i int) Figure {
	token := t.at(i)
	value := t.number(token)
	switch {
	case token.Has(tokens.Percent):
		return newFigure(value, Percent)
	case token.Has(tokens.Money):
		return newFigure(value, Money)
	}
	if scale, known := scales[string(t.unit(i))]; known && scale > 0 {
		return newFigure(value*scale, Quantity)
	} else if known {
		return Figure{}
	}
	const labels = lexicon.Subject | lexicon.Customer | lexicon.Reference | lexicon.ExitCode | lexicon.StatusKey | lexicon.LevelKey
	if noun, _ := t.nounBefore(i); noun.Has(labels) || token.Has(tokens.Numbered) {
		return Figure{}
	}
	return newFigure(value, Quantity)
}

func newFigure(value float64, unit Unit) Figure {
	if math.IsNaN(value) { // A payload may give "NaN", which would spoil every comparison with it.
		return Figure{}
	}
	return Figure{Value: float32(min(math.Abs(value), math.MaxFloat32/jumpFactor)), Unit: unit}
}

// unit returns the letters attached to the number at i, or else the word after it.
func (t *text) unit(i int) []byte {
	token := t.at(i)
	if unit := bytes.TrimLeft(t.spelling(token), "0123456789.,"); len(unit) > 0 || token.Has(tokens.EndsClause) {
		return unit
	}
	return t.spelling(t.at(i + 1))
}

// isMeasured reports whether the token at i is a number with a unit.
func (t *text) isMeasured(i int) bool {
	if token := t.at(i); token.Class != tokens.Number || token.Has(tokens.Percent|tokens.Money) {
		return token.Class == tokens.Number
	}
	_, known := scales[string(t.unit(i))]
	return known
}

// number returns the value of a number. A comma before three digits separates
// thousands, and any other is a decimal comma.
func (t *text) number(token *tokens.Token) (value float64) {
	digits := bytes.TrimRightFunc(t.spelling(token), func(r rune) bool { return r > '9' })
	place := 0.0 // that of the next digit, once past the decimal point
	for i, b := range digits {
		switch rest := len(digits) - i - 1; {
		case b == ',' && (rest == 3 || rest > 3 && digits[i+4] < '0'):
		case b == ',' || b == '.':
			place = 0.1
		case place == 0:
			value = 10*value + float64(b-'0')
		default:
			value += place * float64(b-'0')
			place /= 10
		}
	}
	return value
}
