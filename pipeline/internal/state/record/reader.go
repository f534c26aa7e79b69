package record

// A Reader reads stored records. Its provider bounds the time of each call.
type Reader interface {
	// Get returns nil, and no error, for a record that is absent.
	Get(key string) ([]byte, error)
	Scan(prefix string, visit func(key string, value []byte) error) error
}
