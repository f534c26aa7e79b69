// Package environment names the variables that both the module and the command
// line read. The init blob and the flags win over them.
package environment

// The names of the variables.
const (
	Storage   = "TINYEVENTQUEUES_STORAGE"   // a URL
	Attention = "TINYEVENTQUEUES_ATTENTION" // a file
	Journal   = "TINYEVENTQUEUES_JOURNAL"   // a folder
)
