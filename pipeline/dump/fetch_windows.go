package dump

import (
	"os/exec"
	"syscall"
)

// detach keeps a command from the user's console, so that ssh cannot prompt on it.
func detach(cmd *exec.Cmd) {
	const createNoWindow = 0x08000000
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: createNoWindow}
}
