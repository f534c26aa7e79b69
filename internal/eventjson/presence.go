package eventjson

import (
	"fmt"

	"github.com/tidwall/gjson"
)

// A field gives the contract's rules for a JSON value that Go's decoders do not
// enforce: they take an absent field, or null, as the zero value. A field that
// may be absent or null needs no entry.
type field struct {
	name     string
	required bool
	nullable bool
	members  []field // of an object
	items    *field  // of an array
	maxItems int     // zero for no limit
}

var eventField = field{members: []field{
	{name: "event_id", required: true},
	{name: "source", required: true},
	{name: "conversation_key", required: true},
	{name: "sender", required: true, members: []field{{name: "id", required: true}, {name: "is_self"}, {name: "is_bot"}}},
	{name: "kind", required: true},
	{name: "received_at_ms", required: true},
	{name: "addressed_to_agent"},
	{name: "is_direct"},
	{name: "text"},
	{name: "media", items: &field{members: []field{{name: "kind", required: true}, {name: "uri", required: true}}}},
	{name: "raw_ref", nullable: true, members: []field{{name: "uri", required: true}}},
}}

var ingestField = field{members: []field{{name: "events", required: true, items: &eventField, maxItems: MaxEvents}}}

// requiring returns the rules of an object that must have the named member.
func requiring(name string) *field { return &field{members: []field{{name: name, required: true}}} }

// check applies the rules to value. A value of the wrong type passes, since the
// decoder reports that.
func (f *field) check(value gjson.Result) error {
	switch {
	case value.Raw == "null" && !f.nullable:
		return &Error{Why: "must not be null"}
	case f.members != nil && value.IsObject():
		return f.checkMembers(value)
	case f.items != nil && value.IsArray():
		return f.checkItems(value)
	}
	return nil
}

func (f *field) checkMembers(object gjson.Result) (err error) {
	var present uint64 // a bit for each of f.members
	object.ForEach(func(key, value gjson.Result) bool {
		for i := range f.members {
			if member := &f.members[i]; member.name == key.Str {
				present |= 1 << i
				err = Within(member.name, member.check(value))
				break
			}
		}
		return err == nil
	})
	for i := range f.members {
		if err == nil && f.members[i].required && present&(1<<i) == 0 {
			return &Error{Path: f.members[i].name, Why: WhyMissing}
		}
	}
	return err
}

func (f *field) checkItems(array gjson.Result) (err error) {
	count := 0
	array.ForEach(func(_, item gjson.Result) bool {
		if f.maxItems > 0 && count == f.maxItems {
			err = &Error{Why: fmt.Sprintf("holds more than the limit of %d %s", f.maxItems, f.name)}
		} else if err = f.items.check(item); err != nil {
			err = Within(fmt.Sprintf("[%d]", count), err)
		}
		count++
		return err == nil
	})
	return err
}
