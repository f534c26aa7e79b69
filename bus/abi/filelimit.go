//go:build unix

package abi

// void tb_restore_file_limit(void);
import "C"

import _ "syscall" // for the order of initialisation

// Package syscall, which raises the limit, is initialised before this one, and the
// host's first call waits for both.
func init() { C.tb_restore_file_limit() }
