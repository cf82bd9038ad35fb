package e2e

import "github.com/eventingconsul/eventing-consul/test/internal/guide"

// openGuide opens a page in a new terminal.
func (f *fixture) openGuide(name string, renames ...string) *guide.Guide {
	f.t.Helper()
	return f.newTerminal().Open(name, renames...)
}

func (f *fixture) newTerminal() *guide.Guide {
	f.t.Helper()
	return guide.NewTerminal(f.t, guide.Reader{Kubeconfig: f.stack.Kubeconfig, Namespace: f.Namespace, Consul: f.Consul})
}
