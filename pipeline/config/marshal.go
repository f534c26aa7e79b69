package config

import "encoding/json"

// The lists here cannot be left out when they are empty, because they are
// required or their defaults are not empty. No list may be null.

// MarshalJSON writes nil ControlPrefixes as an empty list.
func (c Coalesce) MarshalJSON() ([]byte, error) {
	type plain Coalesce
	c.ControlPrefixes = orEmpty(c.ControlPrefixes)
	return json.Marshal(plain(c))
}

// MarshalJSON writes nil Commands as an empty list.
func (i Interrupts) MarshalJSON() ([]byte, error) {
	type plain Interrupts
	i.Commands = orEmpty(i.Commands)
	return json.Marshal(plain(i))
}

// MarshalJSON writes nil Queues as an empty list.
func (q Queues) MarshalJSON() ([]byte, error) {
	type plain Queues
	q.Queues = orEmpty(q.Queues)
	return json.Marshal(plain(q))
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
