package lan

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/eventingconsul/eventing-consul/test/internal/process"
)

// initScript is a machine's first process, which holds its namespaces.
const initScript = `hostname "$1"; mount --bind resolv.conf /etc/resolv.conf; mount --bind hosts /etc/hosts; : >ready; exec sleep infinity`

// MachineOptions describe a machine.
type MachineOptions struct {
	// Range is VMs or Pods.
	Range netip.Prefix
	// IPv6 adds an address of that family.
	IPv6 bool
	// Nameserver and Search go into resolv.conf.
	Nameserver netip.Addr
	Search     []string
}

// Machine has a network, a hostname and a resolv.conf of its own. All other files are shared.
type Machine struct {
	MachineOptions
	// Name is its hostname.
	Name    string
	Address netip.Addr
	// Dir holds the files and logs of its programs.
	Dir string

	lan  *LAN
	init *process.Process
}

// Hostname is that of the machine at an address.
func Hostname(address netip.Addr) string {
	kind := "vm"
	if Pods.Contains(address) {
		kind = "pod"
	}
	return fmt.Sprintf("%s-%d.example", kind, address.As4()[3])
}

// AddMachine starts a machine with its folder under dir.
func (l *LAN) AddMachine(ctx context.Context, dir string, options MachineOptions) (*Machine, error) {
	address, err := l.take(options.Range)
	if err != nil {
		return nil, err
	}
	m := &Machine{MachineOptions: options, Name: Hostname(address), Address: address, lan: l}
	m.Dir = filepath.Join(dir, m.Name)
	if err := m.boot(ctx); err != nil {
		m.init.Kill()
		return nil, err
	}
	if err := m.connect(ctx); err != nil {
		return nil, errors.Join(err, m.Stop())
	}
	return m, nil
}

func (m *Machine) boot(ctx context.Context) error {
	resolver := fmt.Sprintf("nameserver %s\n", m.Nameserver)
	if len(m.Search) > 0 {
		resolver += fmt.Sprintf("search %s\noptions ndots:5\n", strings.Join(m.Search, " "))
	}
	if err := errors.Join(m.WriteFile("resolv.conf", resolver), m.WriteFile("hosts", "127.0.0.1 localhost\n")); err != nil {
		return err
	}
	var err error
	m.init, err = process.Start(process.Spec{
		Path: "unshare",
		Args: []string{"--net", "--mount", "--uts", "sh", "-ec", initScript, "init", m.Name},
		Log:  filepath.Join(m.Dir, "init.log"),
	})
	if err != nil {
		return err
	}
	return m.init.WaitReady(ctx, func(context.Context) error { return os.Remove(filepath.Join(m.Dir, "ready")) })
}

func (m *Machine) connect(ctx context.Context) error {
	err := runIP(exec.CommandContext(ctx, "ip", "-batch", "-"),
		fmt.Sprintf("link add veth%[1]d master %[2]s up type veth peer name eth0 address %[3]s netns %[1]d", m.init.PID(), bridge, hardwareAddress(m.Address)))
	if err != nil {
		return err
	}
	// The default route has no gateway, so a packet for an address that no machine has stays here.
	commands := []string{"link set lo up", "link set eth0 up", fmt.Sprintf("address add %s/32 dev eth0", m.Address), "route add default dev eth0"}
	if m.IPv6 {
		commands = append(commands, fmt.Sprintf("address add %s/128 dev eth0 nodad", m.IPv6Address()), "route add ::/0 dev eth0")
	}
	return runIP(m.Command(ctx, "ip", "-batch", "-"), commands...)
}

// IPv6Address is the further address of a machine with MachineOptions.IPv6.
func (m *Machine) IPv6Address() netip.Addr {
	address := ipv6.Addr().As16()
	copy(address[12:], m.Address.AsSlice())
	return netip.AddrFrom16(address)
}

// WriteFile writes a file under the machine's folder.
func (m *Machine) WriteFile(name, content string) error {
	path := filepath.Join(m.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o644)
}

// Start starts a program on the machine.
func (m *Machine) Start(spec process.Spec) (*process.Process, error) {
	spec.Args = m.enter(filepath.Dir(spec.Log), spec.Path, spec.Args)
	spec.Path = "nsenter"
	return process.Start(spec)
}

// Command prepares a short program that runs on the machine, with none of the user's variables but PATH.
func (m *Machine) Command(ctx context.Context, path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "nsenter", m.enter(m.Dir, path, args)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + m.Dir}
	return cmd
}

func (m *Machine) enter(dir, path string, args []string) []string {
	return slices.Concat([]string{"--target", strconv.Itoa(m.init.PID()), "--net", "--mount", "--uts", "env", "--chdir", dir, path}, args)
}

// Listen opens a TCP port of the machine for this process.
func (m *Machine) Listen(port int) (listener net.Listener, err error) {
	err = m.within(func() error {
		listener, err = net.Listen("tcp", fmt.Sprint(":", port))
		return err
	})
	return listener, err
}

// ListenPacket opens a UDP port of the machine for this process.
func (m *Machine) ListenPacket(port int) (conn net.PacketConn, err error) {
	err = m.within(func() error {
		conn, err = net.ListenPacket("udp", fmt.Sprint(":", port))
		return err
	})
	return conn, err
}

// Dial connects as a program on the machine does: it looks the name up anew, and takes the first address.
func (m *Machine) Dial(ctx context.Context, network, address string) (conn net.Conn, err error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	ip, err := m.Resolve(ctx, host)
	if err != nil {
		return nil, err
	}
	// With an IP address, the dialer makes its socket on the calling thread.
	err = m.within(func() error {
		conn, err = new(net.Dialer).DialContext(ctx, network, net.JoinHostPort(ip.String(), port))
		return err
	})
	return conn, err
}

// Resolve gives the first address of a name, in a family that the machine has. Like a C library under ndots:5, it tries
// the search domains first.
func (m *Machine) Resolve(ctx context.Context, host string) (netip.Addr, error) {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip, nil
	}
	family := "ip4"
	if m.IPv6 {
		family = "ip"
	}
	var names []string
	for _, domain := range m.Search {
		names = append(names, host+"."+domain+".")
	}
	var last error
	for _, name := range append(names, host+".") {
		ips, err := m.resolver().LookupNetIP(ctx, family, name)
		if err == nil {
			return ips[0].Unmap(), nil
		}
		last = err
	}
	return netip.Addr{}, last
}

// LookupSRV gives the SRV records of a whole name.
func (m *Machine) LookupSRV(ctx context.Context, name string) ([]*net.SRV, error) {
	_, records, err := m.resolver().LookupSRV(ctx, "", "", name+".")
	return records, err
}

func (m *Machine) resolver() *net.Resolver {
	return &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return m.Dial(ctx, network, netip.AddrPortFrom(m.Nameserver, 53).String())
	}}
}

// within runs a function on a thread that is in the machine's network. The sockets that it makes stay there.
func (m *Machine) within(work func() error) error {
	runtime.LockOSThread()
	home, err := os.Open("/proc/thread-self/ns/net")
	if err != nil {
		runtime.UnlockOSThread()
		return err
	}
	defer home.Close()
	if err := join(m.networkPath()); err != nil {
		runtime.UnlockOSThread()
		return err
	}
	workErr := work()
	if err := unix.Setns(int(home.Fd()), unix.CLONE_NEWNET); err != nil {
		return errors.Join(workErr, err) // The thread stays locked, and so ends with its goroutine.
	}
	runtime.UnlockOSThread()
	return workErr
}

func join(network string) error {
	file, err := os.Open(network)
	if err != nil {
		return err
	}
	defer file.Close()
	return unix.Setns(int(file.Fd()), unix.CLONE_NEWNET)
}

func (m *Machine) networkPath() string { return fmt.Sprintf("/proc/%d/ns/net", m.init.PID()) }

// Stop kills the machine's programs, also those that have left their parents, and frees its address.
func (m *Machine) Stop() error {
	// Its hostname's namespace tells them, as this process's threads come and go in its network.
	own, err := os.Readlink(fmt.Sprintf("/proc/%d/ns/uts", m.init.PID()))
	if err != nil {
		return err
	}
	links, err := filepath.Glob("/proc/[0-9]*/ns/uts")
	if err != nil {
		return err
	}
	// A socket of this process may keep the network alive for a while.
	failures := []error{runIP(exec.Command("ip", "-batch", "-"), fmt.Sprint("link set veth", m.init.PID(), " down"))}
	for _, link := range links {
		if other, err := os.Readlink(link); err == nil && other == own {
			failures = append(failures, kill(strings.Split(link, "/")[2]))
		}
	}
	<-m.init.Done()
	m.lan.release(m.Address)
	return errors.Join(failures...)
}

func kill(id string) error {
	pid, err := strconv.Atoi(id)
	if err != nil {
		return err
	}
	if err := syscall.Kill(pid, syscall.SIGKILL); !errors.Is(err, syscall.ESRCH) {
		return err
	}
	return nil
}
