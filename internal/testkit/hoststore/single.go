package hoststore

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/goccy/go-json"
)

// This file has the calls that change one document. Every driver makes them
// atomic, including those that have no transactions.

func (s *Service) put(request json.RawMessage) (any, error) {
	var text string
	t, err := s.parseWrite(request, fields{"document_json": &text}, "document_json")
	if err != nil {
		return nil, err
	}
	if !isObject(json.RawMessage(text)) {
		return nil, errInvalid
	}
	s.changes++
	return s.db.write(t.collection, t.id, json.RawMessage(text)).version, nil
}

func (s *Service) delete(request json.RawMessage) (any, error) {
	t, err := s.parseWrite(request, fields{})
	if err != nil {
		return nil, err
	}
	if s.db[t.collection][t.id].doc == nil {
		return false, nil
	}
	s.changes++
	s.db.write(t.collection, t.id, nil)
	return true, nil
}

// parseWrite reads the keys that Put and Delete share, besides those in known,
// and tests the precondition.
func (s *Service) parseWrite(request json.RawMessage, known fields, required ...string) (t target, err error) {
	var precondition json.RawMessage
	known["collection"], known["document_id"], known["precondition"] = &t.collection, &t.id, &precondition
	if err := known.decode(request, append(required, "collection", "document_id", "precondition")...); err != nil {
		return t, err
	}
	holds, err := parsePrecondition(precondition, true)
	if err = cmp.Or(err, t.check()); err != nil {
		return t, err
	}
	if !holds(s.db[t.collection][t.id]) {
		return t, errConflict
	}
	return t, nil
}

// claim merges a patch into the first document that matches a filter. Unlike the
// real service, it merges only the patch's top level.
func (s *Service) claim(request json.RawMessage) (any, error) {
	var collection, text string
	var filter json.RawMessage
	err := fields{"collection": &collection, "filter": &filter, "patch": &text}.decode(request, "collection", "filter", "patch")
	if err = cmp.Or(err, checkCollection(collection)); err != nil {
		return nil, err
	}
	matching, err := parseFilter(filter)
	if err != nil {
		return nil, err
	}
	var doc, patch map[string]json.RawMessage
	if json.Unmarshal([]byte(text), &patch) != nil || patch == nil {
		return nil, errInvalid
	}
	found := slices.Collect(s.db.find(collection, matching))
	if len(found) == 0 {
		return nil, nil
	}
	if json.Unmarshal(found[0].doc, &doc) != nil {
		return nil, failure("serialization")
	}
	for key, value := range patch {
		doc[key] = value
		if isNull(value) {
			delete(doc, key)
		}
	}
	merged, err := json.Marshal(doc)
	if err != nil {
		return nil, err
	}
	s.changes++
	return s.record(s.db.write(collection, found[0].id, merged)), nil
}

func isObject(doc json.RawMessage) bool { return json.Valid(doc) && bytes.TrimSpace(doc)[0] == '{' }
