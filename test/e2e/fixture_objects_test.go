package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/yaml"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

func (f *fixture) apply(manifest string, patches ...string) {
	f.t.Helper()
	f.must(f.stack.ApplyYAML(f.ctx(), f.Namespace, manifest, patches...))
}

func (f *fixture) patch(ref kube.Ref, patch string) {
	f.t.Helper()
	f.must(f.stack.Patch(f.ctx(), ref, patch))
}

// delete returns once the object is gone.
func (f *fixture) delete(ref kube.Ref) {
	f.t.Helper()
	f.must(f.stack.Delete(f.ctx(), ref))
	f.waitGone(ref)
}

func (f *fixture) waitGone(ref kube.Ref) {
	f.t.Helper()
	f.eventually(func(ctx context.Context) error {
		if _, err := f.stack.Get(ctx, ref); !apierrors.IsNotFound(err) {
			return errors.Join(fmt.Errorf("%s is still there", ref), err)
		}
		return nil
	})
}

func (f *fixture) setSecretEntries(name string, entries map[string]string) {
	f.t.Helper()
	data := map[string][]byte{}
	for key, value := range entries {
		data[key] = []byte(value)
	}
	f.must(f.stack.ApplySecret(f.ctx(), f.Namespace, name, data))
}

func readAs[T any](f *fixture, ref kube.Ref) *T {
	f.t.Helper()
	object, err := f.stack.Get(f.ctx(), ref)
	f.must(err)
	typed, err := kube.Into[T](object)
	f.must(err)
	return typed
}

func (f *fixture) waitObjectCount(kind string, want int) {
	f.t.Helper()
	f.eventually(func(ctx context.Context) error {
		objects, err := f.stack.List(ctx, kind, f.Namespace)
		got := len(objects)
		if f.served != nil {
			got = f.countServed(kind)
		}
		if err == nil && got != want {
			err = fmt.Errorf("there are %d of kind %s, want %d", got, kind, want)
		}
		return err
	})
}

func (f *fixture) serviceEntries() (entries []*istio.ServiceEntry) {
	f.t.Helper()
	if f.served != nil {
		return f.entriesInIstiod().ServiceEntries
	}
	objects, err := f.stack.List(f.ctx(), "serviceentry", f.Namespace)
	f.must(err)
	for _, object := range objects {
		entry, err := kube.Into[istio.ServiceEntry](&object)
		f.must(err)
		entries = append(entries, entry)
	}
	return entries
}

// serviceEntryOf returns the one ServiceEntry that has a host.
func (f *fixture) serviceEntryOf(host string) *istio.ServiceEntry {
	f.t.Helper()
	found := slices.DeleteFunc(f.serviceEntries(), func(e *istio.ServiceEntry) bool { return !slices.Contains(e.Spec.Hosts, host) })
	if len(found) != 1 {
		f.t.Fatalf("%d ServiceEntries have the host %s, want 1", len(found), host)
	}
	return found[0]
}

func (f *fixture) virtualIPsByHost() map[string][]string {
	f.t.Helper()
	addresses := map[string][]string{}
	for _, entry := range f.serviceEntries() {
		addresses[entry.Spec.Hosts[0]] = entry.Spec.Addresses
	}
	return addresses
}

// readShipped reads a file under config.
func readShipped[T any](f *fixture, path string) (value T) {
	f.t.Helper()
	text, err := os.ReadFile(filepath.Join(tools.Root(), "config", path))
	f.must(err)
	if filepath.Ext(path) == ".json" {
		f.must(json.Unmarshal(text, &value))
	} else {
		f.must(yaml.Unmarshal(text, &value))
	}
	return value
}
