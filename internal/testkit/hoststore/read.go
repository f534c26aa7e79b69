package hoststore

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/goccy/go-json"
)

func (s *Service) capabilities(request json.RawMessage) (any, error) {
	if !isNull(request) {
		return nil, errMalformed
	}
	names := []string{"ttl", "full_text", "record_metadata", "collection_enumeration", "collection_validation"}
	if !s.options.OlderDialect {
		names = append(names, "documents")
	}
	if !s.options.NoAtomicBatch {
		names = append(names, "transactions", "validated_batch")
	}
	return map[string][]string{"capabilities": names}, nil
}

func (s *Service) get(request json.RawMessage) (any, error) {
	var t target
	err := fields{"collection": &t.collection, "document_id": &t.id}.decode(request, "collection", "document_id")
	if err = cmp.Or(err, t.check()); err != nil {
		return nil, err
	}
	if r := s.db[t.collection][t.id]; r.doc != nil {
		return s.record(r), nil
	}
	return nil, nil
}

// record spells a row in the host's dialect.
func (s *Service) record(r row) json.RawMessage {
	format, doc := `{"id":%s,"version":%d,"doc":%s`, r.doc
	if s.options.OlderDialect {
		format, doc = `{"document_id":%s,"version":%d,"document_json":%s`, quoted(string(r.doc))
	}
	return fmt.Appendf(nil, format+`,"meta":{"schema":0,"created_ms":%d,"updated_ms":%d}}`,
		quoted(r.id), r.version, doc, r.createdMS, r.updatedMS)
}

func quoted(s string) json.RawMessage {
	data, _ := json.Marshal(s) // A string always encodes.
	return data
}

type page struct {
	Items []json.RawMessage `json:"items"`
	Next  *string           `json:"next"`
}

func (s *Service) query(request json.RawMessage) (any, error) {
	q, err := parseQuery(request)
	if err != nil {
		return nil, err
	}
	limit := min(q.limit, maxItems, cmp.Or(s.options.PageItems, maxItems))
	result, size, last := page{Items: []json.RawMessage{}}, 0, ""
	for r := range s.db.find(q.collection, q.filter) {
		if r.id <= q.after {
			continue
		}
		record := s.record(r)
		size += len(record)
		if size > maxBytes || len(result.Items) == limit {
			if last == "" {
				return nil, errInvalid
			}
			result.Next = new(q.stamp + last)
			break
		}
		result.Items, last = append(result.Items, record), r.id
	}
	return result, nil
}

type query struct {
	collection string
	filter     filter
	limit      int
	stamp      string // starts each cursor, and ties it to the collection and filter
	after      string
}

func parseQuery(request json.RawMessage) (query, error) {
	q := query{limit: maxItems}
	var body json.RawMessage
	var sorts []json.RawMessage
	var cursor string
	filter := json.RawMessage(`{"op":"all"}`)
	err := cmp.Or(
		fields{"collection": &q.collection, "query": &body}.decode(request, "collection", "query"),
		fields{"filter": &filter, "sort": &sorts, "limit": &q.limit, "cursor": &cursor}.decode(body),
		checkCollection(q.collection))
	if err != nil {
		return q, err
	}
	for _, sort := range sorts {
		field, direction := "", "asc"
		if err := (fields{"field": &field, "direction": &direction}).decode(sort, "field"); err != nil {
			return q, err
		}
		if field != "_id" || direction != "asc" {
			return q, errUnsupported
		}
	}
	q.stamp = fmt.Sprintf("%08x", crc32.ChecksumIEEE(append([]byte(q.collection), filter...)))
	after, stamped := strings.CutPrefix(cursor, q.stamp)
	if q.limit < 1 || (cursor != "" && !stamped) {
		return q, errInvalid
	}
	q.after = after
	q.filter, err = parseFilter(filter)
	return q, err
}
