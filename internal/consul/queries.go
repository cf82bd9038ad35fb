package consul

// ErrNoSuchQuery means that a prepared query has been deleted, or hasn't reached the server that answered.
var ErrNoSuchQuery = Errorf(ReasonConsulError, "Consul doesn't know the prepared query")

// PreparedQuery is the definition of one, as far as it is used.
type PreparedQuery struct {
	ID, Name, Service string
	Template          bool
	// OwnToken means that it is executed with a token of its own, whoever asks.
	OwnToken bool
}

// Placement is a service on a node, both spelled as ACL rules see them.
type Placement struct{ Service, Node string }
