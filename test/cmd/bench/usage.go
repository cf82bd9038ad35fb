package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/prometheus/procfs"
)

// usage is the CPU time and the memory of each program of the stack, by name.
// "bench" is this one, with the ADS client, the cluster's proxy and any stand-in Broker in it.
type usage map[string]programUsage

type programUsage struct {
	cpuSeconds, megabytes, peakMegabytes float64
}

func readUsage() (usage, error) {
	processes, err := procfs.AllProcs()
	u := usage{}
	for _, process := range processes {
		if stat, err := process.Stat(); err == nil && (stat.PPID == os.Getpid() || stat.PID == os.Getpid()) {
			status, err := process.NewStatus()
			if err != nil {
				continue // It has ended meanwhile.
			}
			sum := u[stat.Comm]
			u[stat.Comm] = programUsage{sum.cpuSeconds + stat.CPUTime(), sum.megabytes + float64(stat.ResidentMemory())/1e6, sum.peakMegabytes + float64(status.VmHWM)/1e6}
		}
	}
	return u, err
}

// usedBy gives the CPU time used during some work, and the memory at its end.
func usedBy(work func() error) (usage, error) {
	before, err := readUsage()
	if err != nil {
		return nil, err
	}
	if err := work(); err != nil {
		return nil, err
	}
	after, err := readUsage()
	for name, u := range after {
		after[name] = programUsage{u.cpuSeconds - before[name].cpuSeconds, u.megabytes, u.peakMegabytes}
	}
	return after, err
}

// String tells where the CPU time went, the biggest share first.
func (u usage) String() string {
	var shares []string
	for _, name := range slices.SortedFunc(maps.Keys(u), func(a, b string) int { return cmp.Compare(u[b].cpuSeconds, u[a].cpuSeconds) }) {
		if u[name].cpuSeconds >= 0.2 {
			shares = append(shares, fmt.Sprintf("%s %.1f", name, u[name].cpuSeconds))
		}
	}
	return "CPU seconds: " + strings.Join(shares, ", ")
}
