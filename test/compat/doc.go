// Package compat holds no code, only the tests that tie each release to the
// earlier ones: a store that they wrote must open whole, and frames that they
// answered must get the same answers. Add to testdata, and change nothing in it.
package compat
