package node

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"
)

const cgroupRoot = "/sys/fs/cgroup"

// cpuShares makes the whole cluster weigh as much as eight busy programs. By default it would weigh as one.
const cpuShares = "8192"

// cgroup is the node's own in one hierarchy.
type cgroup struct {
	// MountPoint, Type and Controllers say how the hierarchy is mounted.
	MountPoint, Type string
	Controllers      []string
	Dir              string
}

type cgroups []cgroup

// planCgroups names a cgroup in each hierarchy. Each is below this process's own, whose limits so stay in force.
func planCgroups(name string) (planned cgroups, err error) {
	self, err := procfs.Self()
	if err != nil {
		return nil, err
	}
	memberships, err := self.Cgroups()
	if err != nil {
		return nil, err
	}
	mounts, err := self.MountInfo()
	if err != nil {
		return nil, err
	}
	for _, member := range memberships {
		i := slices.IndexFunc(mounts, func(mount *procfs.MountInfo) bool { return isHierarchyOf(mount, member) })
		if i < 0 {
			continue
		}
		below, err := filepath.Rel(mounts[i].Root, member.Path)
		if err != nil {
			return nil, err
		}
		dir := filepath.Join(mounts[i].MountPoint, below, name)
		planned = append(planned, cgroup{mounts[i].MountPoint, mounts[i].FSType, member.Controllers, dir})
	}
	if !slices.ContainsFunc(planned, func(c cgroup) bool { return c.has("memory") }) {
		return nil, errors.New("the one-node cluster needs cgroup v1, which this machine lacks: docs/development/cluster-tests.md tells how to use kind")
	}
	return planned, nil
}

func isHierarchyOf(mount *procfs.MountInfo, member procfs.Cgroup) bool {
	if filepath.Dir(mount.MountPoint) != cgroupRoot {
		return false
	}
	if len(member.Controllers) == 0 {
		return mount.FSType == "cgroup2"
	}
	option, value, _ := strings.Cut(member.Controllers[0], "=")
	got, found := mount.SuperOptions[option]
	return mount.FSType == "cgroup" && found && got == value
}

func (c cgroup) has(controller string) bool { return slices.Contains(c.Controllers, controller) }

func (all cgroups) create() error {
	for _, c := range all {
		if err := c.create(); err != nil {
			return err
		}
	}
	return nil
}

func (c cgroup) create() error {
	if err := os.Mkdir(c.Dir, 0o755); err != nil {
		return err
	}
	// A new cpuset is empty, and takes no process.
	if c.has("cpuset") {
		for _, name := range []string{"cpuset.cpus", "cpuset.mems"} {
			value, err := os.ReadFile(filepath.Join(filepath.Dir(c.Dir), name))
			if err != nil {
				return err
			}
			if err := os.WriteFile(filepath.Join(c.Dir, name), value, 0); err != nil {
				return err
			}
		}
	}
	if c.has("cpu") {
		return os.WriteFile(filepath.Join(c.Dir, "cpu.shares"), []byte(cpuShares), 0)
	}
	return nil
}

// within moves this process into the cgroups while it starts another, whose cgroup namespace then has them as its root.
func (all cgroups) within(start func() error) (err error) {
	join := func(dir string) error {
		return os.WriteFile(filepath.Join(dir, "cgroup.procs"), []byte(strconv.Itoa(os.Getpid())), 0)
	}
	for _, c := range all {
		if err := join(c.Dir); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, join(filepath.Dir(c.Dir))) }()
	}
	return start()
}

// hold reports whether a process is in the cgroups.
func (all cgroups) hold(pid int) bool {
	return slices.ContainsFunc(all, func(c cgroup) bool {
		members, err := os.ReadFile(filepath.Join(c.Dir, "cgroup.procs"))
		return err == nil && slices.Contains(strings.Fields(string(members)), strconv.Itoa(pid))
	})
}

// remove removes the cgroups and those of the containers below them. It fails while any has a process.
func (all cgroups) remove() error {
	var dirs []string
	for _, c := range all {
		err := filepath.WalkDir(c.Dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				dirs = append(dirs, path)
			}
			return err
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, dir := range slices.Backward(dirs) {
		if err := os.Remove(dir); err != nil {
			return err
		}
	}
	return nil
}
