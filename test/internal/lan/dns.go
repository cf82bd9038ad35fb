package lan

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strings"

	"github.com/eventingconsul/eventing-consul/test/internal/process"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

// corefile forwards .consul as a cluster's DNS does. It knows the machines, and no other name.
const corefile = `
consul {
	bind %[1]s
	forward . %[2]s
	%[3]s
}
example in-addr.arpa {
	bind %[1]s
	hosts hosts
}
. {
	bind %[1]s
	template ANY ANY {
		rcode NXDOMAIN
	}
}
`

// StartDNS starts a CoreDNS for machines at a local address, with its files in dir. consul is the host:port of Consul's DNS,
// whose answers it caches unless cacheSeconds is 0.
func StartDNS(ctx context.Context, dir string, address netip.Addr, consul string, cacheSeconds int) (*process.Process, error) {
	path, err := tools.CoreDNS.Path(ctx)
	if err != nil {
		return nil, err
	}
	var caching string
	if cacheSeconds > 0 {
		caching = fmt.Sprintf("cache %d\n\tloadbalance", cacheSeconds)
	}
	for name, content := range map[string]string{"Corefile": fmt.Sprintf(corefile, address, consul, caching), "hosts": hostsFile()} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			return nil, err
		}
	}
	server, err := process.Start(process.Spec{Path: path, Log: filepath.Join(dir, "coredns.log")})
	if err != nil {
		return nil, err
	}
	err = server.WaitReady(ctx, func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", netip.AddrPortFrom(address, 53).String())
		if err != nil {
			return err
		}
		return conn.Close()
	})
	if err != nil {
		server.Kill()
		return nil, err
	}
	return server, nil
}

func hostsFile() string {
	var file strings.Builder
	for _, machines := range []netip.Prefix{VMs, Pods} {
		for address := machines.Addr(); machines.Contains(address); address = address.Next() {
			fmt.Fprintln(&file, address, Hostname(address))
		}
	}
	return file.String()
}
