package source

import "cmp"

// maxHeld bounds the bad lines that wait to see whether the file is the right one.
const maxHeld = 1000

// A sorter passes records on, and tells a bad line from two things that look
// like one: a last line that is half written, and a file of the wrong sort.
type sorter struct {
	visit func(Record) error

	// broken is the latest line if it is not JSON, as it may yet be finished.
	broken Record
	// Until one line is good, bad ones are held: a wrong file's every line is
	// bad, and one sentence says that better.
	proven    bool
	sawBad    bool
	held      []Record
	looksLike wrongFile
}

// unparsed takes a line that is not JSON. One report for a line is enough.
func (s *sorter) unparsed(number int64, why error) error {
	if number == s.broken.Number {
		return nil
	}
	err := s.settleBroken()
	s.broken = Record{Number: number, Bad: why}
	return err
}

// add takes a line that is JSON.
func (s *sorter) add(r Record) error {
	if err := s.settleBroken(); err != nil {
		return err
	}
	return s.hold(r)
}

func (s *sorter) settleBroken() error {
	broken := s.broken
	if s.broken = (Record{}); broken.Bad == nil {
		return nil
	}
	return s.hold(broken)
}

func (s *sorter) hold(r Record) error {
	s.held = append(s.held, r)
	s.proven, s.sawBad = s.proven || r.Bad == nil, s.sawBad || r.Bad != nil
	switch {
	case !s.proven && len(s.held) < maxHeld:
		return nil
	case !s.proven && s.looksLike != "":
		return s.looksLike
	}
	return s.release()
}

func (s *sorter) release() error {
	for _, r := range s.held {
		if err := s.visit(r); err != nil {
			return err
		}
	}
	s.held = s.held[:0]
	return nil
}

// end judges the last line, and then the file. No newline ends openLine.
func (s *sorter) end(openLine int64, startsAsJSON bool) error {
	if s.broken.Number == openLine && (s.proven || startsAsJSON && !s.sawBad) {
		return s.visit(Record{Number: openLine, Unfinished: true})
	}
	switch err := s.settleBroken(); {
	case err != nil || s.proven || !s.sawBad:
		return err
	case s.looksLike != "":
		return s.looksLike
	case !startsAsJSON:
		return wrongFile("not JSON Lines")
	}
	return cmp.Or[error](s.release(), wrongFile("without one good line"))
}
