//go:build unix

package dump

import (
	"os/exec"
	"syscall"
)

// detach gives a command a session of its own. There ssh finds no terminal to
// prompt on, and one signal stops git along with its helpers.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
}
