package plugin

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/pkg/adapter"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/manifest"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/terminal"
)

// The names in the quickstart sample.
const defaultSource, defaultSink = "consul", "istio"

// local is the input of the commands that need no cluster: files, and flags that override them.
type local struct {
	*app
	files  []string
	edits  *edits
	access *access
}

func localFlags(a *app, cmd *cobra.Command) *local {
	l := &local{app: a, edits: &edits{flags: cmd.Flags()}, access: accessFlags(cmd)}
	cmd.Flags().StringArrayVarP(&l.files, "filename", "f", nil, "A `file` of ConsulSource, IstioSink and ServiceClaim manifests, or - for standard input (repeatable)")
	addConsulFlags(l.edits)
	addSelectionFlags(l.edits, cmd)
	return l
}

func (l *local) read() (manifest.Set, error) {
	var set manifest.Set
	for _, name := range l.files {
		if err := l.readFile(&set, name); err != nil {
			return set, err
		}
	}
	slices.Sort(set.Ignored)
	if len(set.Ignored) > 0 {
		terminal.Linef(l.ErrOut, "Ignoring the objects of kind %s.", strings.Join(slices.Compact(set.Ignored), ", "))
	}
	if len(l.files) > 0 && len(set.Sources)+len(set.Sinks)+len(set.Claims) == 0 {
		return set, fmt.Errorf("there is no ConsulSource, IstioSink or ServiceClaim in %s", strings.Join(l.files, ", "))
	}
	return set, nil
}

func (l *local) readFile(set *manifest.Set, name string) error {
	input := l.In
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		input = file
	}
	if err := set.Read(input); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// place gives a namespace to an object that has none, as kubectl would.
func (l *local) place(meta *metav1.ObjectMeta) error {
	flag := *l.kube.Namespace
	if flag != "" && meta.Namespace != "" && meta.Namespace != flag {
		return fmt.Errorf("%q is in the namespace %q, but -n says %q", meta.Name, meta.Namespace, flag)
	}
	meta.Namespace = cmp.Or(meta.Namespace, flag, metav1.NamespaceDefault)
	return nil
}

// sources gives those of the files, or else the one that the flags and variables describe.
func (l *local) sources(set manifest.Set) ([]*source, error) {
	all := set.Sources
	if len(all) == 0 {
		all = []*source{{ObjectMeta: metav1.ObjectMeta{Name: defaultSource}}}
	}
	var errs []error
	for _, s := range all {
		l.edits.apply(s)
		errs = append(errs, l.place(&s.ObjectMeta))
	}
	return all, errors.Join(errs...)
}

func (l *local) newAdapter(s *source, send sendFunc) (*adapter.Adapter, error) {
	return l.access.newAdapter(s, func(name, key string) ([]byte, error) {
		terminal.Linef(l.ErrOut, "Warning: continuing without the key %q of the Secret %q, because this command doesn't read Secrets. Supply it with a flag or one of Consul's environment variables.", key, name)
		return nil, nil
	}, send)
}
