package child

import (
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A guard is a job object. Windows kills the processes in it when its last handle
// is closed, which happens when this process dies.
type guard struct{ job windows.Handle }

func newGuard() (*guard, error) {
	job, err := windows.CreateJobObject(nil, nil)
	return &guard{job}, err
}

func (g *guard) watch(pid int) error {
	if err := g.setLimits(windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE); err != nil {
		return err
	}
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE|windows.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		return err
	}
	defer windows.CloseHandle(process)
	err = windows.AssignProcessToJobObject(g.job, process)
	if state, _ := windows.WaitForSingleObject(process, 0); state == windows.WAIT_OBJECT_0 {
		return nil // It has ended already, so there is nothing to watch.
	}
	return err
}

// release closes the job, and leaves alone whatever the program left running.
func (g *guard) release() {
	_ = g.setLimits(0)
	_ = windows.CloseHandle(g.job)
}

func (g *guard) setLimits(flags uint32) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = flags
	_, err := windows.SetInformationJobObject(g.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	return err
}

// detach gives cmd a process group of its own, so that Ctrl-C lets it finish its turn.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
