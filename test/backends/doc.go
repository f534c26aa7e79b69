// Package backends tests the pipeline's promise on every storage backend.
package backends
