package host

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
)

// A dialect is a spelling of records and ops. Hosts do not announce theirs, so
// it is learnt from the marker.
type dialect int

const (
	current dialect = iota // id, and doc as an object
	older                  // document_id, and document_json as text
)

type getRequest struct {
	Collection string `json:"collection"`
	ID         string `json:"document_id"`
}

// A record is a document in either dialect.
type record struct {
	ID       string          `json:"id"`
	Doc      json.RawMessage `json:"doc"`
	OlderID  string          `json:"document_id"`
	OlderDoc string          `json:"document_json"`
	Version  uint64          `json:"version"`
}

func (r *record) id() string { return cmp.Or(r.ID, r.OlderID) }

func (r *record) dialect() dialect {
	if r.ID == "" {
		return older
	}
	return current
}

func (r *record) doc() []byte {
	if r.dialect() == older {
		return []byte(r.OlderDoc)
	}
	return r.Doc
}

// value returns what valueDoc wrapped. A document that is not of that form is
// returned whole, so that the reader's checksum refuses that one record and a
// scan still gives the others.
func (r *record) value() []byte {
	// Most hosts return the text as it was written, which needs no second parse.
	if text, ok := bytes.CutPrefix(r.doc(), []byte(valueOpening)); ok && bytes.HasSuffix(text, []byte(valueClosing)) {
		if value, err := base64.StdEncoding.AppendDecode(nil, text[:len(text)-len(valueClosing)]); err == nil && len(value) > 0 {
			return value
		}
	}
	var doc struct {
		Value []byte `json:"teq_value"`
	}
	if json.Unmarshal(r.doc(), &doc) != nil || len(doc.Value) == 0 {
		return append([]byte("unreadable:"), r.doc()...)
	}
	return doc.Value
}

// valueDoc wraps a value in a field that no index or query of upstream's names.
func valueDoc(value []byte) []byte {
	doc := make([]byte, 0, len(valueOpening)+base64.StdEncoding.EncodedLen(len(value))+len(valueClosing))
	return append(base64.StdEncoding.AppendEncode(append(doc, valueOpening...), value), valueClosing...)
}

const valueOpening, valueClosing = `{"teq_value":"`, `"}`

// An idRange is the ids above After and below Before.
type idRange struct {
	After  string `json:"gt"`
	Before string `json:"lt"`
}

type queryRequest struct {
	Collection string `json:"collection"`
	Query      struct {
		Filter filter  `json:"filter"`
		Sort   []order `json:"sort"`
		Limit  int     `json:"limit"`
		Cursor string  `json:"cursor,omitempty"`
	} `json:"query"`
}

type filter struct {
	Op    string `json:"op"`
	Field string `json:"field"`
	idRange
}

type order struct {
	Field     string `json:"field"`
	Direction string `json:"direction"`
}

func newQuery(collection string, ids idRange, limit int) queryRequest {
	request := queryRequest{Collection: collection}
	request.Query.Filter = filter{Op: "range", Field: "_id", idRange: ids}
	request.Query.Sort = []order{{Field: "_id", Direction: "asc"}}
	request.Query.Limit = limit
	return request
}

type page struct {
	Items []record `json:"items"`
	Next  string   `json:"next"`
}

type batchRequest struct {
	Checks []versionCheck `json:"checks"`
	Ops    []op           `json:"ops"`
}

type versionCheck struct {
	Collection string       `json:"collection"`
	ID         string       `json:"id"`
	Expected   precondition `json:"expected"`
}

type precondition struct {
	Kind    string `json:"kind"`
	Version uint64 `json:"version,omitempty"`
}

// expect checks a document's version, or that it is absent if version is 0.
func expect(collection, id string, version uint64) versionCheck {
	if version == 0 {
		return versionCheck{collection, id, precondition{Kind: "absent"}}
	}
	return versionCheck{collection, id, precondition{Kind: "version", Version: version}}
}

type op struct {
	Op           string          `json:"op"`
	Collection   string          `json:"collection"`
	ID           string          `json:"id,omitempty"`
	Doc          json.RawMessage `json:"doc,omitempty"`
	OlderID      string          `json:"document_id,omitempty"`
	OlderDoc     string          `json:"document_json,omitempty"`
	Precondition precondition    `json:"precondition"`
}

type opResult struct {
	Version uint64 `json:"version"` // 0 for a delete
}

// write puts a document, or deletes it if doc is nil.
func (d dialect) write(collection, id string, doc []byte) op {
	o := op{Op: "put", Collection: collection, Precondition: precondition{Kind: "none"}}
	if doc == nil {
		o.Op = "delete"
	}
	if d == older {
		o.OlderID, o.OlderDoc = id, string(doc)
	} else {
		o.ID, o.Doc = id, doc
	}
	return o
}
