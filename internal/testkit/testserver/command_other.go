//go:build !linux

package testserver

import "os/exec"

// dieWithParent does nothing here: only the test's cleanup stops a server.
func dieWithParent(*exec.Cmd) {}
