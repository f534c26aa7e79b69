package bustest

import (
	"os"

	"golang.org/x/sys/windows"
)

// checkDirectory does not read access lists, though a real host does.
func checkDirectory(dir string) error {
	_, err := os.Stat(dir)
	return err
}

func freeze(p *os.Process) error { return callOnProcess("NtSuspendProcess", p) }
func thaw(p *os.Process) error   { return callOnProcess("NtResumeProcess", p) }

func callOnProcess(function string, p *os.Process) error {
	handle, err := windows.OpenProcess(windows.PROCESS_SUSPEND_RESUME, false, uint32(p.Pid))
	if err != nil {
		return err
	}
	defer windows.CloseHandle(handle)
	if status, _, _ := windows.NewLazySystemDLL("ntdll.dll").NewProc(function).Call(uintptr(handle)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}
