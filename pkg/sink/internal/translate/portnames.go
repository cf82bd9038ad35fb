package translate

import (
	"fmt"
	"regexp"
	"strings"
)

// Hosts and entries are stored with these names, and the sink reads from them what each port is for.
const (
	// mainPort names the port that an instance registered with, whatever its protocol,
	// so that a change of protocol rewrites no WorkloadEntry.
	mainPort = "main"
	// announcedPort names the gRPC port that Spring announces.
	announcedPort = "spring-grpc"
	// maxPortName is the limit of Istio's CRD, one under a DNS label's.
	maxPortName = 62
)

var generatedPortName = regexp.MustCompile(`^consul-(role|extra|moved)-[0-9]`)

func rolePortName(number int) string     { return fmt.Sprint("consul-role-", number) }
func extraPortName(number uint32) string { return fmt.Sprint("consul-extra-", number) }

func movedPortName(base string, number uint32) string {
	if base == mainPort {
		return fmt.Sprint("consul-moved-", number)
	}
	return fmt.Sprintf("consul-moved-%d-%s", number, hash(base))
}

// isNamedPort tells the ports that registrations name from the sink's own.
func isNamedPort(name string) bool {
	return name != mainPort && name != announcedPort && !generatedPortName.MatchString(name)
}

// portName gives a name that is none of the sink's own, and that a WorkloadEntry may have.
func portName(name string) string {
	switch name = dnsLabel(strings.TrimSpace(name)); {
	case generatedPortName.MatchString(name):
		return objectName("x-"+name, name)
	case !isNamedPort(name) || len(name) > maxPortName:
		return objectName(name, name)
	}
	return name
}
