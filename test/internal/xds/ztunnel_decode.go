package xds

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"path"

	"google.golang.org/protobuf/encoding/protowire"
)

// The Go types of these messages are only in Istio's main module, which is too big to depend on for a few fields.
// The numbers below are those of its pkg/workloadapi/workload.proto.

// Service is a host as ztunnel knows it.
type Service struct {
	Host       string
	VirtualIPs []string
	// Waypoint is the hostname of the waypoint that its traffic goes through, if any.
	Waypoint string
	// Private means that only callers in its own namespace see it.
	Private bool
}

// Workload is an instance as ztunnel knows it.
type Workload struct {
	// Address is an IP address or a hostname.
	Address, Network string
	// Name and CanonicalName are what metrics call it.
	Name, CanonicalName string
	// Endpoints has, by host, the address:port that each of the host's ports leads to.
	Endpoints map[string][]string
}

func (m Mesh) add(name string, resource []byte) (err error) {
	address := decode(resource, &err)
	for _, w := range address.messages(1) {
		m.workloads[name] = workloadOf(w)
	}
	for _, s := range address.messages(2) {
		m.services[name] = serviceOf(s)
	}
	return err
}

func serviceOf(s message) Service {
	service := Service{Host: s.text(3), Waypoint: s.message(7).message(1).text(2), Private: s.numbers[14] == 1}
	for _, address := range s.messages(4) {
		service.VirtualIPs = append(service.VirtualIPs, address.ip(2))
	}
	return service
}

func workloadOf(w message) Workload {
	workload := Workload{
		Address: cmp.Or(w.text(21), w.ip(3)), Network: w.text(4), Name: w.text(13), CanonicalName: w.text(10), Endpoints: map[string][]string{},
	}
	for _, service := range w.messages(22) {
		host := path.Base(service.text(1)) // The key is namespace/host.
		for _, port := range service.message(2).messages(1) {
			workload.Endpoints[host] = append(workload.Endpoints[host], net.JoinHostPort(workload.Address, fmt.Sprint(port.numbers[2])))
		}
	}
	return workload
}

// message is a protobuf message's fields by number. A fault in it, or in one within it, goes to err.
type message struct {
	bytes   map[protowire.Number][][]byte
	numbers map[protowire.Number]uint64
	err     *error
}

func decode(data []byte, err *error) message {
	m := message{map[protowire.Number][][]byte{}, map[protowire.Number]uint64{}, err}
	for len(data) > 0 {
		field, kind, size := protowire.ConsumeField(data)
		if size < 0 {
			*err = protowire.ParseError(size)
			break
		}
		switch value := data[protowire.SizeTag(field):size]; kind {
		case protowire.BytesType:
			content, _ := protowire.ConsumeBytes(value) // ConsumeField has checked the lengths.
			m.bytes[field] = append(m.bytes[field], content)
		case protowire.VarintType:
			m.numbers[field], _ = protowire.ConsumeVarint(value)
		}
		data = data[size:]
	}
	return m
}

func (m message) first(field protowire.Number) []byte {
	if len(m.bytes[field]) == 0 {
		return nil
	}
	return m.bytes[field][0]
}

func (m message) text(field protowire.Number) string { return string(m.first(field)) }

func (m message) ip(field protowire.Number) string {
	address, _ := netip.AddrFromSlice(m.first(field)) // One that is missing prints as "invalid IP".
	return address.String()
}

func (m message) message(field protowire.Number) message { return decode(m.first(field), m.err) }

func (m message) messages(field protowire.Number) (all []message) {
	for _, data := range m.bytes[field] {
		all = append(all, decode(data, m.err))
	}
	return all
}
