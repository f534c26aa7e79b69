package eventjson

import (
	"bytes"
	"math"
	"strconv"
)

// floatDigits is how many digits the largest float64 has before its point.
const floatDigits = 309

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// number passes over the number that comes next.
func (s *scanner) number() error {
	s.adjacent('-')
	whole := s.digits()
	if len(whole) == 0 || len(whole) > 1 && whole[0] == '0' {
		s.pos -= len(whole)
		return s.expected("a number")
	}
	var fraction []byte
	if s.adjacent('.') {
		if fraction = s.digits(); len(fraction) == 0 {
			return s.expected("a digit")
		}
	}
	var exponent int64
	if s.adjacent('e') || s.adjacent('E') {
		negative := !s.adjacent('+') && s.adjacent('-')
		digits := s.digits()
		if len(digits) == 0 {
			return s.expected("a digit")
		}
		for _, d := range digits {
			exponent = min(exponent*10+int64(d-'0'), math.MaxInt32)
		}
		if negative {
			exponent = -exponent
		}
	}
	if int64(len(whole))+exponent >= floatDigits && overflows(whole, fraction, exponent) {
		return because("holds a number beyond the limit of a 64-bit float, about 1.8e308")
	}
	return nil
}

// overflows moves the point itself, since strconv clips a long exponent and so
// misjudges one that is offset by as long a run of zeros.
func overflows(whole, fraction []byte, exponent int64) bool {
	significant := bytes.TrimLeft(append(bytes.Clone(whole), fraction...), "0")
	magnitude := int64(len(significant)-len(fraction)) + exponent
	if len(significant) == 0 || magnitude < floatDigits {
		return false
	}
	_, err := strconv.ParseFloat("0."+string(significant)+"e"+strconv.FormatInt(magnitude, 10), 64)
	return err != nil
}

// adjacent consumes c if it comes next with no whitespace before it.
func (s *scanner) adjacent(c byte) bool {
	if s.pos == len(s.data) || s.data[s.pos] != c {
		return false
	}
	s.pos++
	return true
}

func (s *scanner) digits() []byte {
	start := s.pos
	for s.pos < len(s.data) && isDigit(s.data[s.pos]) {
		s.pos++
	}
	return s.data[start:s.pos]
}

func (s *scanner) uint64(into *uint64) error {
	const want = "a whole number from 0 to 18446744073709551615"
	if c := s.peek(); c != '-' && !isDigit(c) {
		return s.mustBe(want)
	}
	start := s.pos
	if err := s.number(); err != nil {
		return err
	}
	n, err := strconv.ParseUint(string(s.data[start:s.pos]), 10, 64)
	if err != nil {
		return because("must be " + want + ", in plain digits")
	}
	*into = n
	return nil
}
