package failover

import (
	"testing"

	"golang.org/x/sys/windows"
)

func (p *process) freeze(t *testing.T) { p.control(t, "NtSuspendProcess") }
func (p *process) thaw(t *testing.T)   { p.control(t, "NtResumeProcess") }

func (p *process) control(t *testing.T, function string) {
	handle, err := windows.OpenProcess(windows.PROCESS_SUSPEND_RESUME, false, uint32(p.cmd.Process.Pid))
	must(t, err)
	defer func() { must(t, windows.CloseHandle(handle)) }()
	if status, _, _ := windows.NewLazySystemDLL("ntdll.dll").NewProc(function).Call(uintptr(handle)); status != 0 {
		t.Fatal(windows.NTStatus(status))
	}
}
