// Package nameserver stands in for the cluster's DNS, so that no look-up of a local pod leaves the machine.
package nameserver

import (
	"errors"
	"log"
	"net"
	"net/netip"
	"sync"

	"golang.org/x/net/dns/dnsmessage"
)

// Server answers A queries on loopback from a table, and knows no other name.
type Server struct {
	conn    net.PacketConn
	serving sync.WaitGroup

	mu        sync.Mutex
	addresses map[string]netip.Addr
}

// Start serves until Stop.
func Start() (*Server, error) {
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Server{conn: conn, addresses: map[string]netip.Addr{}}
	s.serving.Go(s.serve)
	return s, nil
}

// Address is its host:port.
func (s *Server) Address() string { return s.conn.LocalAddr().String() }

// Set gives a name its IPv4 address.
func (s *Server) Set(name, address string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.addresses[name+"."] = netip.MustParseAddr(address)
}

// Stop ends it.
func (s *Server) Stop() {
	if err := s.conn.Close(); err != nil {
		log.Print("Stopping the nameserver: ", err)
	}
	s.serving.Wait()
}

func (s *Server) serve() {
	packet := make([]byte, 1500)
	for {
		size, from, err := s.conn.ReadFrom(packet)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err == nil {
			err = s.answer(packet[:size], from)
		}
		if err != nil {
			log.Print("The nameserver can't answer: ", err)
		}
	}
}

func (s *Server) answer(query []byte, to net.Addr) error {
	var message dnsmessage.Message
	if err := message.Unpack(query); err != nil || len(message.Questions) != 1 {
		return errors.Join(errors.New("the query hasn't one question"), err)
	}
	question := message.Questions[0]
	s.mu.Lock()
	address, isKnown := s.addresses[question.Name.String()]
	s.mu.Unlock()
	message.Response = true
	message.Authoritative = true
	if !isKnown {
		message.RCode = dnsmessage.RCodeNameError
	} else if question.Type == dnsmessage.TypeA {
		header := dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class}
		message.Answers = []dnsmessage.Resource{{Header: header, Body: &dnsmessage.AResource{A: address.As4()}}}
	}
	reply, err := message.Pack()
	if err == nil {
		_, err = s.conn.WriteTo(reply, to)
	}
	return err
}
