//go:build !unix

package file

import "os"

// unlock has nothing to do here, since no child shares the file's lock.
func unlock(*os.File) {}
