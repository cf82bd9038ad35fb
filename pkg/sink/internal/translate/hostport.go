package translate

import "slices"

// hostPort is a port that callers dial. The zero value is none.
type hostPort struct {
	name string
	// of names the instances' port that it stands for. It is empty for an extra port.
	of       string
	number   int
	protocol string
	// reaches is the one number that it leads to on every instance, or 0 where it leads to each one's own.
	reaches int
	// target is where it leads on the pods, and on the endpoints that name nothing for it.
	target int
}

// onEndpoint gives the number that an endpoint must name for the port, or 0 where it must name none.
func (p hostPort) onEndpoint(e *endpoint) int {
	switch {
	case p.reaches == 0:
		return e.registered[p.of]
	case e.key.port == 0 && p.name == mainPort && p.reaches == p.number && p.target == 0:
		return 0 // That tells a stored machine from a replica.
	}
	return p.reaches
}

// hostPorts are a host's, beginning with its first.
type hostPorts []hostPort

func (ports hostPorts) find(isWanted func(hostPort) bool) hostPort {
	if at := slices.IndexFunc(ports, isWanted); at >= 0 {
		return ports[at]
	}
	return hostPort{}
}

func (ports hostPorts) named(name string) hostPort {
	return ports.find(func(p hostPort) bool { return p.name == name })
}

func (ports hostPorts) numbered(number int) hostPort {
	return ports.find(func(p hostPort) bool { return p.number == number })
}

func (ports hostPorts) has(number int) bool { return ports.numbered(number).number != 0 }
