package translate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	"sigs.k8s.io/yaml"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

const inline = `endpoints: " inline", `

// forms tells how each host comes by its endpoints, and how many WorkloadEntries are left.
func (o outcome) forms() string {
	var forms []string
	for _, host := range o.Hosts {
		if spec := &host.Entry.Spec; spec.WorkloadSelector != nil {
			forms = append(forms, "selects")
		} else {
			forms = append(forms, fmt.Sprint("lists ", len(spec.Endpoints)))
		}
	}
	return fmt.Sprintf("%s; %d objects", strings.Join(forms, ", "), len(o.WorkloadEntries()))
}

func TestInlineRoutesTheSame(t *testing.T) {
	for _, test := range []struct {
		name, spec string
		instances  []string
		want       string
	}{
		{"plain", ``, []string{``, `port: 9000`, `health: critical`}, "lists 2; 0 objects"},
		{"none healthy", ``, []string{`health: critical`}, "lists 0; 0 objects"},
		{"further hosts", `hosts: {aliases: ["{name}"], tags: [active]}`, []string{`tags: [active]`, ``}, "lists 2, lists 1, lists 2; 0 objects"},
		{"a port that one lacks", ``, []string{`ports: {admin: 1}`, ``}, "lists 2, lists 1; 0 objects"},
		{"a port that all have", ``, []string{`ports: {admin: 1}`}, "lists 1, lists 1; 0 objects"},
		{"a hostname", ``, []string{``, `address: vm.example`}, "lists 2; 0 objects"},
		{"DNS with none healthy", `resolution: DNS`, []string{`health: critical`}, "selects; 0 objects"},
		{"NONE", `resolution: NONE`, []string{``}, "lists 0; 1 objects"},
		{"pods", `services: [{name: web, podSelector: {app: web}, hosts: {tags: [active]}}]`, []string{`tags: [active]`}, "selects, lists 1; 1 objects"},
		{"a rule that opts out", `services: [{name: web, endpoints: WorkloadEntries}]`, []string{``}, "selects; 1 objects"},
	} {
		t.Run(test.name, func(t *testing.T) {
			view := viewOf(t, 1, test.instances...)
			got := run(t, inline+test.spec, "web", outcome{}, view)
			same(t, "forms", got.forms(), test.want)
			same(t, "routes", got.routes(), run(t, test.spec, "web", outcome{}, view).routes())
		})
	}
}

func TestBigHostSelects(t *testing.T) {
	var got outcome
	for _, step := range []struct {
		healthy, failing int
		want             string
	}{
		{700, 0, "lists 700; 0 objects"},
		{1, 999, "selects; 1 objects"},
		{700, 0, "selects; 700 objects"},
		{350, 0, "lists 350; 0 objects"},
	} {
		instances := slices.Concat(slices.Repeat([]string{`health: passing`}, step.healthy), slices.Repeat([]string{`health: critical`}, step.failing))
		for i := range instances {
			instances[i] += fmt.Sprintf(", address: 10.0.%d.%d", i/100, i%100)
		}
		got = run(t, inline, "web", got, viewOf(t, 1, instances...))
		same(t, fmt.Sprint(step), got.forms(), step.want)
	}
}

// stored gives what a restarted sink would read back.
func (o outcome) stored() (back outcome) {
	var hosts []*istio.ServiceEntry
	for _, host := range o.Hosts {
		hosts = append(hosts, host.Entry.DeepCopy())
		back.Hosts = append(back.Hosts, translate.Host{Entry: hosts[len(hosts)-1]})
	}
	back.Entries = append(o.WorkloadEntries(), translate.InlineEntries(hosts, o.WorkloadEntries())...)
	return back
}

func TestInlineEndpointsOutliveARestart(t *testing.T) {
	const merged = `hosts: {mergeDatacenters: true}`
	east, silent := viewOf(t, 1, `ports: {admin: 1}`), catalog.View{Source: "mesh/dc2", Restored: true}
	before := run(t, inline+merged, "web", outcome{}, east, viewOf(t, 2, `ports: {admin: 2}`, `port: 9000`))
	for spec, want := range map[string]string{inline + merged: "lists 3, lists 2; 0 objects", "endpoints: WorkloadEntries, " + merged: "selects, selects; 3 objects"} {
		after := run(t, spec, "web", before.stored(), east, silent)
		same(t, "forms", after.forms(), want)
		slices.SortFunc(after.Entries, func(a, b *istio.WorkloadEntry) int { return strings.Compare(a.Spec.Address, b.Spec.Address) })
		same(t, "routes", after.routes(), before.routes())
	}

	spec := &before.Hosts[0].Entry.Spec
	spec.Endpoints = append(spec.Endpoints, &networking.WorkloadEntry{Address: "10.6.6.6"})
	if back := before.stored(); len(back.Entries) != 3 {
		t.Errorf("%d entries were read back, want all but the one added by hand", len(back.Entries))
	}
}

func TestKeptEndpointThatNoLongerFitsIsNotListed(t *testing.T) {
	const merged = inline + `hosts: {mergeDatacenters: true}, `
	before := run(t, merged, "web", outcome{}, viewOf(t, 1, ``), viewOf(t, 2, `address: vm.example`))
	for spec, want := range map[string]list{``: {"10.0.1.1", "vm.example"}, `resolution: STATIC`: {"10.0.1.1"}, `ports: [{name: admin}]`: {"10.0.1.1"}} {
		after := run(t, merged+spec, "web", before.stored(), viewOf(t, 1, `ports: {admin: 1}`), catalog.View{Source: "mesh/dc2", Restored: true})
		var listed list
		for _, endpoint := range after.Hosts[0].Entry.Spec.Endpoints {
			listed = append(listed, endpoint.Address)
		}
		same(t, "the endpoints with {"+spec+"}", listed, want)
	}
}

// Clusters hold endpoints in this form, and a restarted sink reads them back.
const storedEndpoints = `
- address: 10.0.1.1
  labels:
    consul.knative.dev/backend: tax-api-rrjm5rzzvtaj
    consul.knative.dev/datacenter: dc1
    consul.knative.dev/entry: tax-api-6gsj4v5vgiqs
    consul.knative.dev/source: mesh-dc1-grt2z7g24rsx
    service.istio.io/canonical-name: tax_api
    version: v1
  locality: dc1
  network: east
  ports:
    main: 8080
  serviceAccount: vm
  weight: 1
`

func TestStoredInlineForm(t *testing.T) {
	got := run(t, inline+`network: east, serviceAccount: vm`, "tax_api", outcome{}, viewOf(t, 1, `tags: [version|v1]`))
	text, err := yaml.Marshal(got.Hosts[0].Entry.Spec.Endpoints)
	if err != nil {
		t.Fatal(err)
	}
	same(t, "endpoints", "\n"+string(text), storedEndpoints)
}
