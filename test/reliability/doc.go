// Package reliability holds no code, only the tests that put the built library
// through what a user's machine does to it: kills, a full disk, damaged files and
// input past every limit. docs/reliability.md gives their figures.
package reliability
