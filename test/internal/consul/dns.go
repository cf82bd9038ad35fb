package consul

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"

	"github.com/eventingconsul/eventing-consul/test/internal/loopback"
)

// Answer is what Consul's DNS says of a name: the addresses of its A records and the ports of its SRV records, sorted.
type Answer struct {
	Addresses []string
	Ports     []int
}

// Resolve asks the DNS of an agent with Options.DNS. It uses TCP, where answers aren't cut short.
func (a *Agent) Resolve(ctx context.Context, name string) (answer Answer, err error) {
	resolver := &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", loopback.Address(a.ports.DNS))
	}}
	ips, err := resolver.LookupNetIP(ctx, "ip4", name+".")
	if err != nil {
		return answer, unlessNotFound(err)
	}
	for _, ip := range ips {
		answer.Addresses = append(answer.Addresses, ip.Unmap().String())
	}
	_, records, err := resolver.LookupSRV(ctx, "", "", name+".")
	for _, record := range records {
		answer.Ports = append(answer.Ports, int(record.Port))
	}
	slices.Sort(answer.Addresses)
	slices.Sort(answer.Ports)
	return Answer{slices.Compact(answer.Addresses), slices.Compact(answer.Ports)}, unlessNotFound(err)
}

func unlessNotFound(err error) error {
	if failure := new(net.DNSError); errors.As(err, &failure) && failure.IsNotFound {
		return nil
	}
	return err
}

// NamedQuery is a prepared query, which Consul's DNS answers as <Name>.query.consul.
type NamedQuery struct {
	Name, Service string
	Tags          []string
	OnlyPassing   bool
}

// AddNamedQuery sends only the basic fields of a query, as older servers refuse the newer ones that the client would add.
func (a *Agent) AddNamedQuery(ctx context.Context, query NamedQuery) error {
	type selection struct {
		Service     string
		Tags        []string
		OnlyPassing bool
	}
	body, err := json.Marshal(struct {
		Name    string
		Service selection
	}{query.Name, selection{query.Service, query.Tags, query.OnlyPassing}})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+a.HTTPAddress+"/v1/query", bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("X-Consul-Token", a.ManagementToken)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("adding the query %s: %s: %s", query.Name, response.Status, reply)
	}
	return err
}
