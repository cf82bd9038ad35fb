package kubernetes

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes/queuetest"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

var (
	errDown    = errors.New("connection refused")
	errRefused = apierrors.NewBadRequest("the webhook says no")
	errExists  = apierrors.NewAlreadyExists(schema.GroupResource{}, "a")
)

func ownMeta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name: name, UID: types.UID(name),
		Labels: map[string]string{translate.LabelSink: "istio"}, Annotations: map[string]string{translate.AnnotationService: "web"},
	}
}

func entry(name, address string) *istio.WorkloadEntry {
	return &istio.WorkloadEntry{ObjectMeta: ownMeta(name), Spec: networking.WorkloadEntry{Address: address}}
}

func host(name string) *istio.ServiceEntry { return &istio.ServiceEntry{ObjectMeta: ownMeta(name)} }

// fixture is a scheduler with a clock, and a fake API server that answers its writes.
type fixture struct {
	*Scheduler
	queue   *queuetest.Queue
	t       *testing.T
	now     time.Time
	version int
	// admit may change an object, or fail its write.
	admit func(Write) error
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, now: time.Unix(1e9, 0), admit: func(Write) error { return nil }}
	now := func() time.Time { return f.now }
	f.queue = queuetest.New(now)
	f.Scheduler = NewScheduler(types.NamespacedName{Name: "istio"}, []output.Listing{{}}, now, f.queue.Wrap)
	return f
}

func (f *fixture) want(objects ...output.Object) { f.give("web", objects...) }

func (f *fixture) give(service string, objects ...output.Object) {
	var wanted output.Wanted
	for _, object := range objects {
		wanted.Objects = append(wanted.Objects, output.Pack(object))
	}
	f.Set(service, wanted, output.Cause{})
}

func (f *fixture) Pending() int { return f.Status().Pending }

func (f *fixture) Problems() []common.Problem { return f.Status().Problems }

// outage is empty while there is none.
func (f *fixture) outage() string { return f.Status().Failure.Message }

func entryKey(name string) output.Key { return output.Key{Kind: output.WorkloadEntry, Name: name} }

func (f *fixture) nextVersion() string {
	f.version++
	return strconv.Itoa(f.version)
}

func (f *fixture) see(object output.Object) {
	object.SetResourceVersion(f.nextVersion())
	f.Observe(object)
}

func (f *fixture) take() (writes []Write) {
	for f.queue.IsReady() {
		if wait, isPaused := f.Opens(); wait > 0 || isPaused {
			break
		}
		service, _ := f.queue.Take()
		writes = append(writes, f.Begin(service)...)
	}
	return writes
}

func (f *fixture) answer(write Write) {
	err := f.admit(write)
	if err == nil && write.Object != nil {
		write.Object.SetResourceVersion(f.nextVersion())
		write.Object.SetUID(types.UID(write.Key.Name))
	}
	f.Done(write, write.Object, err)
}

// run gives the writes of so long, each of which takes 10 ms. A bar parts those that weren't under way together.
func (f *fixture) run(span time.Duration) string {
	var batches []string
	for end := f.now.Add(span); f.now.Before(end); {
		var batch []string
		writes := f.take()
		f.now = f.now.Add(10 * time.Millisecond)
		for _, write := range writes {
			batch = append(batch, fmt.Sprint(write.Verb, " ", write.Key.Name))
			f.answer(write)
		}
		if batch != nil {
			batches = append(batches, strings.Join(batch, ", "))
		}
	}
	return strings.Join(batches, " | ")
}

func (f *fixture) expect(span time.Duration, want string) {
	f.t.Helper()
	if got := f.run(span); got != want {
		f.t.Errorf("wrote %q, want %q", got, want)
	}
}
