package process

import (
	"time"

	"github.com/prometheus/procfs"
)

// Usage is what a process has consumed.
type Usage struct {
	// CPU is user and system time since the start.
	CPU time.Duration
	// RSS is the resident memory in bytes.
	RSS int
}

// Usage reads the process's consumption from /proc.
func (p *Process) Usage() (Usage, error) {
	proc, err := procfs.NewProc(p.PID())
	if err != nil {
		return Usage{}, err
	}
	stat, err := proc.Stat()
	if err != nil {
		return Usage{}, err
	}
	return Usage{CPU: time.Duration(stat.CPUTime() * float64(time.Second)), RSS: stat.ResidentMemory()}, nil
}
