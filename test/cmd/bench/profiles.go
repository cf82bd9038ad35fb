package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/poll"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
)

// profileFolder is where profiles go, if anywhere.
var profileFolder string

var notInFileName = regexp.MustCompile(`[^\w]+`)

func (r *rig) enableProfiles(ctx context.Context) error {
	if profileFolder == "" {
		return nil
	}
	settings := kube.Ref{Kind: "configmap", Namespace: stack.SystemNamespace, Name: "config-observability"}
	return errors.Join(os.MkdirAll(profileFolder, 0o750), r.Patch(ctx, settings, "data: {runtime-profiling: enabled}"))
}

// usedBy is the function of that name. Where asked, it also saves CPU profiles of the work's first ten seconds, and then the heaps.
func (r *rig) usedBy(ctx context.Context, name string, work func() error) (usage, error) {
	if profileFolder == "" {
		return usedBy(work)
	}
	var profiles errgroup.Group
	profiles.Go(func() error { return r.saveProfiles(ctx, name+" cpu", "profile?seconds=10") })
	used, err := usedBy(work)
	return used, errors.Join(err, profiles.Wait(), r.saveProfiles(ctx, name+" heap", "heap"))
}

func (r *rig) saveProfiles(ctx context.Context, name, kind string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	fileOf := func(program string) string {
		return filepath.Join(profileFolder, notInFileName.ReplaceAllString(r.setting+" "+name+" "+program, "-")+".pprof")
	}
	administrator, err := rest.HTTPClientFor(r.Config)
	if err != nil {
		return err
	}
	var saving errgroup.Group
	saving.Go(func() error {
		return download(ctx, administrator, r.Config.Host+"/debug/pprof/"+kind, fileOf("apiserver"))
	})
	for program, owner := range map[string]kube.Ref{"adapter": r.bridge.Source(), "sink": r.bridge.Sink(), "istiod": {}} {
		saving.Go(func() error {
			return poll.Until(ctx, func() error { // The program may be starting.
				server := r.Istiod.URL
				if owner.Kind != "" {
					pod, err := r.pod(ctx, owner)
					if err != nil || pod.Status.PodIP == "" {
						return errors.Join(fmt.Errorf("%s has no pod with an address", owner), err)
					}
					server = "http://" + net.JoinHostPort(pod.Status.PodIP, "8008")
				}
				return download(ctx, http.DefaultClient, server+"/debug/pprof/"+kind, fileOf(program))
			})
		})
	}
	return saving.Wait()
}

func download(ctx context.Context, client *http.Client, url, file string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		return errors.Join(fmt.Errorf("%s: %s", url, response.Status), err)
	}
	return os.WriteFile(file, body, 0o600)
}
