package kubernetes

import (
	"strings"
	"testing"
	"time"

	networking "istio.io/api/networking/v1"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

func TestHostChangesItsFormWithoutAGap(t *testing.T) {
	selecting, listing := host("h"), host("h")
	selecting.Spec.WorkloadSelector = &networking.WorkloadSelector{}
	listing.Spec.Endpoints = []*networking.WorkloadEntry{{Address: "1", Labels: map[string]string{translate.Domain + "/entry": "a"}}}
	for _, test := range []struct {
		name             string
		from, to         []output.Object
		refused, follows string
	}{
		{"to inline", []output.Object{entry("a", "1"), selecting}, []output.Object{listing}, "update h", "delete a"},
		{"and back", []output.Object{listing}, []output.Object{entry("a", "1"), selecting}, "create a", "update h"},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := newFixture(t)
			f.want(test.from...)
			f.run(time.Second)
			f.admit = func(Write) error { return errRefused }
			f.want(test.to...)
			if wrote := f.run(time.Minute); !strings.HasPrefix(wrote, test.refused) || strings.Contains(wrote, test.follows) {
				t.Errorf("wrote %q, want only tries to %s", wrote, test.refused)
			}
			f.admit = func(Write) error { return nil }
			f.expect(time.Minute, test.refused+" | "+test.follows)
			if f.Pending() != 0 {
				t.Errorf("%d writes are pending", f.Pending())
			}
		})
	}
}

func TestUnseenHostMaySelectItsEntries(t *testing.T) {
	selecting, listing := host("h"), host("h")
	selecting.Spec.WorkloadSelector = &networking.WorkloadSelector{}
	listing.Spec.Endpoints = []*networking.WorkloadEntry{{Address: "1", Labels: map[string]string{translate.Domain + "/entry": "a"}}}
	f := newFixture(t)
	f.see(entry("a", "1"))
	f.want(entry("a", "1"), selecting)
	f.Done(f.take()[0], nil, errDown)

	f.admit = func(Write) error { return errExists }
	f.want(listing)
	if wrote := f.run(time.Minute); !strings.HasPrefix(wrote, "create h") || strings.Contains(wrote, "delete a") {
		t.Errorf("wrote %q, want only tries to create h", wrote)
	}
	f.admit = func(Write) error { return nil }
	f.see(selecting.DeepCopy())
	f.expect(time.Minute, "update h | delete a")
}

func TestAnInlineHostThatWasNeverMadeHoldsUpNoRemoval(t *testing.T) {
	listing := host("h")
	listing.Spec.Endpoints = []*networking.WorkloadEntry{{Address: "1", Labels: map[string]string{translate.Domain + "/entry": "a"}}}
	for _, failure := range []error{errRefused, errDown} {
		f := newFixture(t)
		f.see(entry("dead", "2"))
		f.admit = func(write Write) error {
			if write.Key.IsHost() {
				return failure
			}
			return nil
		}
		f.want(listing)
		if wrote := f.run(time.Minute); !strings.Contains(wrote, "delete dead") {
			t.Errorf("where %v, it wrote only %q", failure, wrote)
		}
	}
}

func TestEntriesOutlastAHostWhoseDeleteGetsNoAnswer(t *testing.T) {
	for failure, wantKept := range map[error]bool{errDown: true, errRefused: false} {
		selecting := host("h")
		selecting.Spec.WorkloadSelector = &networking.WorkloadSelector{}
		f := newFixture(t)
		f.want(entry("a", "1"), selecting)
		f.run(time.Second)
		f.admit = func(write Write) error {
			if write.Key.IsHost() {
				return failure
			}
			return nil
		}
		f.retire(entry("a", "1"))
		if wrote := f.run(time.Minute); strings.Contains(wrote, "delete a") == wantKept {
			t.Errorf("where %v, it wrote %q", failure, wrote)
		}
		f.admit = func(Write) error { return nil }
		f.run(time.Minute)
		if f.Pending() != 0 {
			t.Errorf("where %v, %d writes are pending", failure, f.Pending())
		}
	}
}

func TestAHostThatTheWatchNeverShowsKeepsNoEntryForGood(t *testing.T) {
	selecting := host("h")
	selecting.Spec.WorkloadSelector = &networking.WorkloadSelector{}
	f := newFixture(t)
	f.see(entry("a", "1"))
	f.want(entry("a", "1"), selecting)
	f.Done(f.take()[0], nil, errDown)
	f.retire(entry("a", "1"))
	f.expect(10*time.Second, "")
	f.expect(time.Minute, "delete a")
}

// retire leaves the service to another output, which has these objects.
func (f *fixture) retire(objects ...output.Object) {
	var wanted output.Wanted
	for _, object := range objects {
		wanted.Elsewhere = append(wanted.Elsewhere, output.Pack(object))
	}
	f.Set("web", wanted, output.Cause{})
}
