//go:build mesh

package mesh

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/test/internal/calls"
)

// call is one that works with no bridge, and must work with it.
type call struct {
	protocol calls.Protocol
	// to is a host:port, or a name whose SRV record has both.
	to string
	// reaches has the servers that may answer.
	reaches []*calls.Server
	// leftToDNS says that the name gets no host. Otherwise a Consul name must, or the call would prove nothing.
	leftToDNS bool
}

func servers(instances ...*instance) (all []*calls.Server) {
	for _, i := range instances {
		all = append(all, i.Server)
	}
	return all
}

// callCases each start their servers, and return the call. They share one mesh, so each has names of its own.
var callCases = map[string]func(*mesh) call{
	"HTTP with no declared protocol": func(m *mesh) call {
		one, two := m.addInstance("web", calls.HTTP, 8080), m.addInstance("web", calls.HTTP, 8080)
		return call{protocol: calls.HTTP, to: "web.service.consul:8080", reaches: servers(one, two)}
	},
	"HTTP": func(m *mesh) call {
		api := m.addInstance("api", calls.HTTP, 8081, "protocol=http")
		return call{protocol: calls.HTTP, to: "api.service.consul:8081", reaches: servers(api)}
	},
	"gRPC with no declared protocol": func(m *mesh) call {
		ledger := m.addInstance("ledger", calls.GRPC, 9000)
		return call{protocol: calls.GRPC, to: "ledger.service.consul:9000", reaches: servers(ledger)}
	},
	"gRPC": func(m *mesh) call {
		greeter := m.addInstance("greeter", calls.GRPC, 9001, "protocol=grpc")
		return call{protocol: calls.GRPC, to: "greeter.service.consul:9001", reaches: servers(greeter)}
	},
	"TLS with no declared protocol": func(m *mesh) call {
		vault := m.addInstance("vault", calls.HTTPS, 8200)
		return call{protocol: calls.HTTPS, to: "vault.service.consul:8200", reaches: servers(vault)}
	},
	"TLS": func(m *mesh) call {
		pay := m.addInstance("pay", calls.HTTPS, 443, "secure=true")
		return call{protocol: calls.HTTPS, to: "pay.service.consul:443", reaches: servers(pay)}
	},
	"the server speaks first": func(m *mesh) call {
		db := m.addInstance("db", calls.ServerFirst, 3306)
		return call{protocol: calls.ServerFirst, to: "db.service.consul:3306", reaches: servers(db)}
	},
	"UDP": func(m *mesh) call {
		syslog := m.addInstance("logs", calls.UDP, 5140, "udp")
		return call{protocol: calls.UDP, to: "logs.service.consul:5140", reaches: servers(syslog), leftToDNS: true}
	},
	"gRPC with secure=false": func(m *mesh) call {
		rpc := m.addInstance("rpc", calls.GRPC, 6565, "secure=false")
		return call{protocol: calls.GRPC, to: "rpc.service.consul:6565", reaches: servers(rpc)}
	},
	"TLS with secure=false": func(m *mesh) call {
		sealed := m.addInstance("sealed", calls.HTTPS, 9443, "secure=false")
		return call{protocol: calls.HTTPS, to: "sealed.service.consul:9443", reaches: servers(sealed)}
	},
	"gRPC in TLS": func(m *mesh) call {
		keeper := m.addInstance("keeper", calls.GRPCS, 9002, "protocol=grpc", "secure=true")
		return call{protocol: calls.GRPCS, to: "keeper.service.consul:9002", reaches: servers(keeper)}
	},
	"the server speaks first, with secure=false": func(m *mesh) call {
		mysql := m.addInstance("mysql", calls.ServerFirst, 3306, "secure=false")
		return call{protocol: calls.ServerFirst, to: "mysql.service.consul:3306", reaches: servers(mysql)}
	},
	"another machine, on MySQL's port": func(m *mesh) call { return callOutside(m, calls.ServerFirst, 3306) },
	"another machine that speaks first, on the port of a service with secure=false": func(m *mesh) call {
		m.addInstance("spring", calls.HTTP, 8085, "secure=false")
		return callOutside(m, calls.ServerFirst, 8085)
	},
	"UDP on a well-known port, with no tag": func(m *mesh) call {
		meter := m.addInstance("meter", calls.UDP, 8125)
		return call{protocol: calls.UDP, to: "meter.service.consul:8125", reaches: servers(meter), leftToDNS: true}
	},
	"UDP beside TCP": func(m *mesh) call {
		gauge := m.addInstance("gauge", calls.UDP, 7125, "udp")
		m.register("gauge", m.serve(gauge.Machine, calls.HTTP, 7126))
		return call{protocol: calls.UDP, to: "gauge.service.consul:7125", reaches: servers(gauge), leftToDNS: true}
	},
	"one of a machine's two interfaces": func(m *mesh) call {
		client := m.addInstance("index", calls.HTTP, 9200)
		peer := m.register("index", m.serve(client.Machine, calls.ServerFirst, 9300))
		return call{protocol: calls.ServerFirst, to: "index.service.consul:9300", reaches: servers(peer)}
	},
	"a fixed port beside a dynamic one": func(m *mesh) call {
		one, two := m.addInstance("app", calls.HTTP, 8086, "http"), m.addInstance("app", calls.HTTP, 8086, "http")
		m.register("app", m.serve(one.Machine, calls.HTTP, 25100), "metrics")
		m.register("app", m.serve(two.Machine, calls.HTTP, 27200), "metrics")
		return call{protocol: calls.HTTP, to: "app.service.consul:8086", reaches: servers(one, two)}
	},
	"a synced pod, while the last VM fails": func(m *mesh) call {
		m.addInstance("checkout", calls.HTTP, 8087).setStatus(api.HealthCritical)
		pod := m.addInstance("checkout", calls.HTTP, 8087).edit(func(r *api.CatalogRegistration) {
			r.Service.Meta = map[string]string{"external-source": "kubernetes"}
		})
		return call{protocol: calls.HTTP, to: "checkout.service.consul:8087", reaches: servers(pod), leftToDNS: true}
	},
	"an instance in warning at weight 0": func(m *mesh) call {
		last := m.addInstance("map", calls.HTTP, 8088).edit(func(r *api.CatalogRegistration) {
			r.Service.Weights.Warning = 0
			r.Check.Status = api.HealthWarning
		})
		return call{protocol: calls.HTTP, to: "map.service.consul:8088", reaches: servers(last)}
	},
	"a process that is registered for each family": func(m *mesh) call {
		dual := m.addInstance("dual", calls.ServerFirst, 8089).edit(func(r *api.CatalogRegistration) {
			r.Service.ID = "dual-v6"
			r.Service.Address = "2001:db8::77"
			r.Check = nil
		})
		return call{protocol: calls.ServerFirst, to: "dual.service.consul:8089", reaches: servers(dual)}
	},
	"an SRV look-up": func(m *mesh) call {
		one, two := m.addInstance("job", calls.HTTP, 21001), m.addInstance("job", calls.HTTP, 24002)
		return call{protocol: calls.HTTP, to: "job.service.consul", reaches: servers(one, two)}
	},
	"a tag's name, which has no host": func(m *mesh) call {
		m.addInstance("cache", calls.HTTP, 8082, "protocol=http", "standby")
		active := m.addInstance("cache", calls.HTTP, 8082, "protocol=http", "active")
		return call{protocol: calls.HTTP, to: "active.cache.service.consul:8082", reaches: servers(active), leftToDNS: true}
	},
	"an instance's own address": func(m *mesh) call {
		m.addInstance("search", calls.HTTP, 8083, "protocol=http")
		chosen := m.addInstance("search", calls.HTTP, 8083, "protocol=http")
		return call{protocol: calls.HTTP, to: chosen.registered.Endpoint(), reaches: servers(chosen)}
	},
	"another machine, on the port of an HTTP service": func(m *mesh) call {
		m.addInstance("stock", calls.HTTP, 8084, "protocol=http")
		return callOutside(m, calls.HTTP, 8084)
	},
	"another machine, by TLS on the port of a TLS service": func(m *mesh) call {
		m.addInstance("keys", calls.HTTPS, 8443, "secure=true")
		return callOutside(m, calls.HTTPS, 8443)
	},
	"another machine, on the port of a TCP service": func(m *mesh) call {
		m.addInstance("mail", calls.ServerFirst, 25)
		return callOutside(m, calls.ServerFirst, 25)
	},
}

// callOutside is a call to a machine that Consul doesn't know.
func callOutside(m *mesh, protocol calls.Protocol, port int) call {
	other := m.serve(m.addVM(), protocol, port)
	return call{protocol: protocol, to: other.ID, reaches: []*calls.Server{other}}
}

func TestNoCallThatWorkedBreaks(t *testing.T) {
	t.Parallel()
	withBothOutputs(t, setup{}, func(m *mesh) {
		callers := m.addCallers(withDNSCapture, noDNSCapture, ambient)
		cases := map[string]call{}
		for name, prepare := range callCases {
			cases[name] = prepare(m)
		}
		onProxyPort := m.addInstance("door", calls.HTTP, 15001, "protocol=http")
		m.judge(callers, cases)
		// With no host, a sidecar takes a call to this port for a loop.
		m.must(call{protocol: calls.HTTP, to: "door.service.consul:15001", reaches: servers(onProxyPort)}.make(m.ctx(), callers[0]))
	})
}

// judge makes each call from each caller, turns the bridge on with these patches for its sink, and makes them again.
func (m *mesh) judge(callers []*pod, cases map[string]call, sinkPatches ...string) {
	m.t.Helper()
	for name, c := range cases {
		for _, caller := range callers {
			if err := c.make(m.ctx(), caller); err != nil {
				m.t.Fatalf("%s, from %s, with no bridge: %v", name, caller, err)
			}
		}
	}
	m.turnOn(sinkPatches...)
	for name, c := range cases {
		for _, caller := range callers {
			if err := c.makeWithBridge(m.ctx(), caller); err != nil {
				m.t.Errorf("%s, from %s: %v", name, caller, err)
			}
		}
	}
}

func (c call) makeWithBridge(ctx context.Context, from *pod) error {
	name, _, _ := strings.Cut(c.to, ":")
	if strings.HasSuffix(name, ".consul") {
		return errors.Join(from.resolvesInMesh(ctx, name, !c.leftToDNS && from.capture.DNS && from.getsHosts()), c.make(ctx, from))
	}
	return c.make(ctx, from)
}

// make makes the call often enough to meet a wrong server among a few right ones.
func (c call) make(ctx context.Context, from *pod) error {
	once := calls.To(from.Machine, c.protocol, c.to)
	if _, _, err := net.SplitHostPort(c.to); err != nil {
		once = calls.BySRV(from.Machine, c.protocol, c.to)
	}
	for range 12 {
		ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
		answer, err := once(ctx)
		cancel()
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(c.reaches, func(s *calls.Server) bool { return s.ID == answer }) {
			return fmt.Errorf("%s answered", answer)
		}
	}
	return nil
}
