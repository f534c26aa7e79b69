package hoststore

import (
	"cmp"
	"slices"

	"github.com/goccy/go-json"
)

// A step is one check or op of a batch.
type step struct {
	target
	holds  func(row) bool
	writes bool
	doc    json.RawMessage // nil for a delete
}

type opResult struct {
	Op      string `json:"op"`
	Version uint64 `json:"version,omitempty"`
	Removed *bool  `json:"removed,omitempty"`
}

func (r opResult) changed() bool { return r.Removed == nil || *r.Removed }

func (s *Service) batch(request json.RawMessage) (any, error) {
	steps, err := s.parseBatch(request)
	if err != nil {
		return nil, err
	}
	if s.options.NoAtomicBatch {
		return nil, errUnsupported
	}
	// The steps run on a copy of their rows, so a failure leaves no trace.
	draft := newDatabase()
	for _, st := range steps {
		if r, ok := s.db[st.collection][st.id]; ok {
			draft[st.collection][st.id] = r
		}
	}
	results := []opResult{}
	for _, st := range steps {
		before := draft[st.collection][st.id]
		if !st.holds(before) {
			return nil, errConflict
		}
		if !st.writes {
			continue
		}
		if after := draft.write(st.collection, st.id, st.doc); after.doc != nil {
			results = append(results, opResult{Op: "put", Version: after.version})
		} else {
			results = append(results, opResult{Op: "delete", Removed: new(before.doc != nil)})
		}
	}
	for collection, rows := range draft {
		for id, r := range rows {
			s.db[collection][id] = r
		}
	}
	if slices.ContainsFunc(results, opResult.changed) {
		s.changes++
	}
	return results, nil
}

// parseBatch returns the checks, and then the ops.
func (s *Service) parseBatch(request json.RawMessage) ([]step, error) {
	var checks, ops []json.RawMessage
	if err := (fields{"checks": &checks, "ops": &ops}).decode(request, "checks", "ops"); err != nil {
		return nil, err
	}
	if len(checks) > maxItems || len(ops) > maxItems || len(request) > maxBytes {
		return nil, errInvalid
	}
	steps := make([]step, len(checks)+len(ops))
	for i, data := range append(checks, ops...) {
		parse := s.parseOp
		if i < len(checks) {
			parse = parseCheck
		}
		var err error
		steps[i], err = parse(data)
		if err != nil {
			return nil, err
		}
	}
	return steps, nil
}

func parseCheck(data json.RawMessage) (st step, err error) {
	var expected json.RawMessage
	err = fields{"collection": &st.collection, "id": &st.id, "expected": &expected}.decode(data, "collection", "id", "expected")
	if err != nil {
		return st, err
	}
	st.holds, err = parsePrecondition(expected, false)
	return st, cmp.Or(err, st.check())
}

func (s *Service) parseOp(data json.RawMessage) (st step, err error) {
	var op, text string
	precondition := json.RawMessage(`{"kind":"none"}`)
	known := fields{"op": &op, "collection": &st.collection, "precondition": &precondition}
	idKey := "id"
	if s.options.OlderDialect {
		idKey, known["document_json"] = "document_id", &text
	} else {
		known["doc"] = &st.doc
	}
	known[idKey] = &st.id
	if err := known.decode(data, "op", "collection", idKey); err != nil {
		return st, err
	}
	if text != "" {
		st.doc = json.RawMessage(text)
	}
	if (op != "put" || st.doc == nil) && (op != "delete" || st.doc != nil) {
		return st, errMalformed
	}
	if op == "put" && !isObject(st.doc) {
		return st, errInvalid
	}
	st.writes = true
	st.holds, err = parsePrecondition(precondition, true)
	return st, cmp.Or(err, st.check())
}

func parsePrecondition(data json.RawMessage, optional bool) (func(row) bool, error) {
	var kind string
	var version *uint64
	switch err := (fields{"kind": &kind, "version": &version}).decode(data, "kind"); {
	case err != nil:
		return nil, err
	case kind == "none" && version == nil && optional:
		return func(row) bool { return true }, nil
	case kind == "absent" && version == nil:
		return func(r row) bool { return r.doc == nil }, nil
	case kind == "version" && version != nil:
		return func(r row) bool { return r.doc != nil && r.version == *version }, nil
	}
	return nil, errMalformed
}
