package jsonobject

import (
	"fmt"

	"github.com/tidwall/gjson"
)

// A Field gives the contract's rules for a JSON value that Go's decoders do not
// enforce: they take an absent field, or null, as the zero value. A field that
// may be absent or null needs no entry.
type Field struct {
	Name     string
	Required bool
	Nullable bool
	Members  []Field // of an object
	Items    *Field  // of an array
	MaxItems int     // zero for no limit
}

// check applies the rules to value. A value of the wrong type passes, since the
// decoder reports that.
func (f *Field) check(value gjson.Result) error {
	switch {
	case value.Raw == "null" && !f.Nullable:
		return &Error{Why: "must not be null"}
	case f.Members != nil && value.IsObject():
		return f.checkMembers(value)
	case f.Items != nil && value.IsArray():
		return f.checkItems(value)
	}
	return nil
}

func (f *Field) checkMembers(object gjson.Result) (err error) {
	var present uint64 // a bit for each of f.Members
	object.ForEach(func(key, value gjson.Result) bool {
		for i := range f.Members {
			if member := &f.Members[i]; member.Name == key.Str {
				present |= 1 << i
				err = Within(member.Name, member.check(value))
				break
			}
		}
		return err == nil
	})
	for i := range f.Members {
		if err == nil && f.Members[i].Required && present&(1<<i) == 0 {
			return &Error{Path: f.Members[i].Name, Why: WhyMissing}
		}
	}
	return err
}

func (f *Field) checkItems(array gjson.Result) (err error) {
	count := 0
	array.ForEach(func(_, item gjson.Result) bool {
		if f.MaxItems > 0 && count == f.MaxItems {
			err = &Error{Why: fmt.Sprintf("holds more than the limit of %d %s", f.MaxItems, f.Name)}
		} else if err = f.Items.check(item); err != nil {
			err = Within(fmt.Sprintf("[%d]", count), err)
		}
		count++
		return err == nil
	})
	return err
}
