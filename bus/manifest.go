package bus

// A Manifest tells a host what a module is, before the host starts it.
type Manifest struct {
	Schema      int           `json:"tinybus_manifest"` // always 1
	Module      Identity      `json:"module"`
	BusName     string        `json:"bus_name"`
	ObjectPath  string        `json:"object_path"`
	Provides    []Interface   `json:"provides,omitempty"`
	Requires    []Requirement `json:"requires,omitempty"`
	Environment []Variable    `json:"environment,omitempty"`
	// OnPanic is "reply" or "detach". A [Peer] replies.
	OnPanic string `json:"on_panic,omitempty"`
}

// Identity names a module. Its descriptor repeats Name and Version.
type Identity struct {
	Name        string `json:"name"`
	Version     string `json:"version"`
	Description string `json:"description,omitempty"`
	Homepage    string `json:"homepage,omitempty"`
	License     string `json:"license,omitempty"`
}

// An Interface is one that a module provides or requires.
type Interface struct {
	Name    string   `json:"interface"`
	Speaks  string   `json:"speaks"`  // a version
	Accepts string   `json:"accepts"` // a range, such as "^1.2.0"
	Methods []string `json:"methods,omitempty"`
}

// A Requirement is an interface that a module calls. Unless it is optional,
// another module must provide it: the host's own objects do not count.
type Requirement struct {
	Interface Interface `json:"interface"`
	Optional  bool      `json:"optional,omitempty"`
	Reason    string    `json:"reason,omitempty"`
}

// A Variable is an environment variable that a module reads.
type Variable struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
}
