package faults

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/test/internal/adapterrig"
	"github.com/eventingconsul/eventing-consul/test/internal/certs"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/faultproxy"
)

func TestRotationKeepsWhatWasRead(t *testing.T) {
	t.Parallel()
	base := adapterrig.New(t, consul.Options{ACL: true, Config: manyConnections}, consul.ReadCatalog)
	r := &rig{Rig: base, mesh: newMesh(t), proxy: faultproxy.Start(t, base.HTTPAddress, faultproxy.Options{CA: base.CA, VerifyClients: true})}
	setCertificate := func(name string) {
		pair := r.CA.Issue(name)
		r.SetSecret("tls.crt", pair.Cert)
		r.SetSecret("tls.key", pair.Key)
	}
	all := oneEach(150)
	r.register(all...)
	setCertificate("first")
	r.follow("consul: {tls: {clientCertSecret: client}}")

	// rotated waits for the use of a new credential, and checks that the adapter carries on from where it was.
	rotated := func(what string, began time.Time, inUse faultproxy.Match, revoke func(), changed consul.Instance) {
		t.Helper()
		r.Within(adapterrig.Patience, "the use of the new "+what, func() error {
			if r.proxy.Count(inUse) == 0 {
				return errors.New("no request has it")
			}
			return nil
		})
		revoke()
		r.failChecks(changed)
		r.converges(soon, "a change under the new "+what)
		r.WaitNoDoubt()
		r.settle()
		reads := r.proxy.Count(faultproxy.Since(began), faultproxy.Immediate, faultproxy.Path(healthPath))
		r.atMost(len(all)/2, reads, "services read again for the new "+what)
	}

	token, err := r.NewToken(r.Ctx(), consul.ReadCatalog)
	r.Must(err)
	began := time.Now()
	r.SetSecret("token", []byte(token.Secret))
	rotated("token", began, func(q faultproxy.Request) bool { return q.Token == token.Secret }, func() { r.Must(r.Token.Delete(r.Ctx())) }, all[0])

	began = time.Now()
	r.SetSecret("ca", slices.Concat(r.CA.Cert, certs.NewCA().Cert))
	setCertificate("second")
	rotated("certificate", began, func(q faultproxy.Request) bool { return q.ClientName == "second" }, func() {}, all[1])
	r.keptEndpoints()
}
