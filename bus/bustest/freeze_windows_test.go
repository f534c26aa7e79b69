package bustest_test

import "golang.org/x/sys/windows"

func freeze(pid int) error { return callOnProcess("NtSuspendProcess", pid) }
func thaw(pid int) error   { return callOnProcess("NtResumeProcess", pid) }

func callOnProcess(function string, pid int) error {
	handle, err := windows.OpenProcess(windows.PROCESS_SUSPEND_RESUME, false, uint32(pid))
	if err != nil {
		return err
	}
	defer windows.CloseHandle(handle)
	if status, _, _ := windows.NewLazySystemDLL("ntdll.dll").NewProc(function).Call(uintptr(handle)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}
