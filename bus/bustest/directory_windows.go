package bustest

import "os"

// checkDirectory does not read access lists, though a real host does.
func checkDirectory(dir string) error {
	_, err := os.Stat(dir)
	return err
}
