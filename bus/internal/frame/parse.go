package frame

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// Parse reads a frame as strictly as a host does. Its Body is part of data.
func Parse(data []byte) (Frame, error) {
	c := cursor{data: data}
	return c.frame(func() error { return c.value(1) })
}

// Split is [Parse] for a receiver, which leaves the body to whoever decodes it.
// It reports only how deeply the body nests, since a decoder that overflows its
// stack cannot be recovered.
func Split(data []byte) (f Frame, depth int, err error) {
	c := cursor{data: data}
	f, err = c.frame(func() (err error) {
		depth, err = c.skip()
		return err
	})
	return f, depth, err
}

// Items returns the values of a JSON array, unchecked and uncopied.
func Items(array []byte) ([][]byte, error) {
	var items [][]byte
	c := cursor{data: array}
	err := c.array(func() error {
		c.peek()
		start := c.at
		_, err := c.skip()
		items = append(items, array[start:c.at])
		return err
	})
	if err != nil || !c.atEnd() {
		return nil, errors.New("not a JSON array")
	}
	return items, nil
}

func (c *cursor) frame(passBody func() error) (f Frame, err error) {
	err = c.object(func(key []byte) error {
		switch key := unquote(key); {
		case string(key) == "header" && f.Kind == "":
			return c.header(&f.Header)
		case string(key) == "body" && f.Body == nil:
			c.peek()
			start := c.at
			err := passBody()
			f.Body = c.data[start:c.at:c.at]
			return err
		case string(key) == "header", string(key) == "body":
			return fmt.Errorf("a second %s", key)
		}
		return c.value(1)
	})
	switch {
	case err != nil:
	case !c.atEnd():
		err = errSyntax
	case f.Kind == "":
		err = errors.New("no header")
	default:
		return f, nil
	}
	return Frame{}, c.locate(err)
}

// unquote returns the contents of a string that has been checked.
func unquote(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	var s string
	_ = json.Unmarshal(quoted, &s) // it has been checked
	return []byte(s)
}

// skip passes one value by its quotes and brackets alone, without recursion,
// and returns its depth.
func (c *cursor) skip() (deepest int, err error) {
	data, start := c.data, c.at
	for i, depth := start, 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i = closingQuote(data, i)
		case '{', '[':
			depth++
			deepest = max(deepest, depth)
		case '}', ']', ',':
			if depth == 0 {
				c.at = start + len(bytes.TrimRight(data[start:i], " \n\r\t"))
				if c.at == start {
					return 0, errSyntax
				}
				return deepest, nil
			}
			if data[i] != ',' {
				depth--
			}
		}
	}
	return 0, errSyntax
}

// closingQuote finds the end of the string that opens at i, or the end of data.
func closingQuote(data []byte, i int) int {
	for {
		n := bytes.IndexByte(data[i+1:], '"')
		if n < 0 {
			return len(data)
		}
		i += n + 1
		backslashes := 0
		for data[i-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return i
		}
	}
}
