//go:build !unix

package open

import "github.com/tinyhumansai/tinyeventqueues/storage"

// suspendBetweenCommits does nothing where no signal suspends a process.
func suspendBetweenCommits(storage.Store) (stop func()) { return func() {} }
