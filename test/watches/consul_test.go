package watches

import (
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
)

var (
	dc1 = events.Origin{Datacenter: "dc1"}
	web = consul.Instance{Service: "Web", ID: "web-1", Node: "vm-1", Address: "192.0.2.1", Port: 80}
	db  = consul.Instance{Service: "db", ID: "db-1", Node: "metal-1", Address: "192.0.2.2", Port: 80}
)

func (r *rig) put(key string, value []byte) {
	r.T.Helper()
	r.Must(r.PutKey(r.Ctx(), key, value))
}

func (r *rig) deleteKeys(prefix string) {
	r.T.Helper()
	r.Must(r.DeleteKeys(r.Ctx(), prefix))
}

func (r *rig) fire(name string, payload []byte) (id string) {
	r.T.Helper()
	id, err := r.FireEvent(r.Ctx(), name, payload)
	r.Must(err)
	return id
}
