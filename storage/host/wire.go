package host

import (
	"cmp"

	"github.com/goccy/go-json"
)

// A dialect is a spelling of records and ops. Hosts do not announce theirs, so
// it is learnt from the marker.
type dialect int

const (
	current dialect = iota // id, and doc as an object
	older                  // document_id, and document_json as text
)

// A documentRequest is the request of Get, Put or Delete.
type documentRequest struct {
	Collection   string        `json:"collection"`
	ID           string        `json:"document_id"`
	Doc          string        `json:"document_json,omitempty"` // for Put
	Precondition *precondition `json:"precondition,omitempty"`  // for Put and Delete
}

type claimRequest struct {
	Collection string `json:"collection"`
	Filter     filter `json:"filter"`
	Patch      string `json:"patch"`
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

// value returns what a [valueDocument] holds. A document that is not of that form is
// returned whole, so that the reader's checksum refuses that one record and a
// scan still gives the others.
func (r *record) value() []byte {
	var doc valueDocument
	if json.Unmarshal(r.doc(), &doc) != nil || len(doc.Value) == 0 {
		return append([]byte("unreadable:"), r.doc()...)
	}
	return doc.Value
}

// A valueDocument holds a value in a field that no index or query of upstream's names.
type valueDocument struct {
	Value []byte `json:"teq_value"`
}

// encode returns a document's JSON.
func encode[T valueDocument | marker | anchorDocument | tombstone](doc T) []byte {
	data, _ := json.Marshal(doc) // These types hold only strings, bytes and numbers.
	return data
}

// An idRange is the ids above After and below Before.
type idRange struct {
	After  string `json:"gt,omitempty"`
	Before string `json:"lt,omitempty"`
}

type queryRequest struct {
	Collection string `json:"collection"`
	Query      query  `json:"query"`
}

type query struct {
	Filter filter          `json:"filter"`
	Sort   json.RawMessage `json:"sort"`
	Limit  int             `json:"limit"`
	Cursor string          `json:"cursor,omitempty"`
}

// byID is the only order that a query asks for.
var byID = json.RawMessage(`[{"field":"_id","direction":"asc"}]`)

// A filter selects documents. Its Op decides which other fields it has.
type filter struct {
	Op      string   `json:"op"`
	Field   string   `json:"field,omitempty"`
	Value   string   `json:"value,omitempty"`
	Values  []string `json:"values,omitempty"`
	Filters []filter `json:"filters,omitempty"`
	idRange
}

// idField is the name that a filter uses for a document's id.
const idField = "_id"

func (r idRange) filter() filter { return filter{Op: "range", Field: idField, idRange: r} }

func equals(field, value string) filter { return filter{Op: "eq", Field: field, Value: value} }

func allOf(filters ...filter) filter { return filter{Op: "and", Filters: filters} }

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

// atVersion requires that version of a document, or its absence if version is 0.
func atVersion(version uint64) precondition {
	if version == 0 {
		return precondition{Kind: "absent"}
	}
	return precondition{Kind: "version", Version: version}
}

func expect(collection, id string, version uint64) versionCheck {
	return versionCheck{collection, id, atVersion(version)}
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
