package pods

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/eventingconsul/eventing-consul/test/internal/loopback"
	"github.com/eventingconsul/eventing-consul/test/internal/process"
)

const (
	tick       = 100 * time.Millisecond
	minBackoff = 200 * time.Millisecond
	maxBackoff = 5 * time.Second
	logName    = "log"
)

// worker takes one pod from its creation to its deletion.
type worker struct {
	runner    *Runner
	pod       *corev1.Pod
	container *corev1.Container
	dir, ip   string
	volumes   *volumes
	network   *process.Network
	// attachment is nil for a pod on loopback.
	attachment *Attachment
	process    atomic.Pointer[process.Process]

	woken       chan struct{}
	deleted     chan struct{}
	markDeleted func()

	bound           bool
	state, reported state
}

func newWorker(r *Runner, pod *corev1.Pod, dir string) *worker {
	w := &worker{
		runner:    r,
		pod:       pod,
		container: &pod.Spec.Containers[0],
		dir:       dir,
		ip:        loopback.IP(),
		woken:     make(chan struct{}, 1),
		deleted:   make(chan struct{}),
	}
	w.volumes = newVolumes(w)
	w.markDeleted = sync.OnceFunc(func() { close(w.deleted) })
	return w
}

func (w *worker) wake() {
	select {
	case w.woken <- struct{}{}:
	default:
	}
}

func (w *worker) run(ctx context.Context) {
	backoff := minBackoff
	for pause := time.Duration(0); w.sleep(ctx, pause); {
		child, err := w.start(ctx)
		if err != nil {
			w.state.waiting, pause = err.Error(), time.Second
			w.report(ctx)
			continue
		}
		started := time.Now()
		w.supervise(ctx, child)
		if time.Since(started) > maxBackoff {
			backoff = minBackoff
		}
		pause, backoff = backoff, min(2*backoff, maxBackoff)
	}
	if w.network != nil {
		w.network.Close()
	}
	w.confirmDeletion(ctx)
}

// sleep reports whether the pod should still run.
func (w *worker) sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-time.After(pause):
	case <-w.woken:
	case <-w.deleted:
	case <-ctx.Done():
	}
	select {
	case <-w.deleted:
		return false
	default:
		return ctx.Err() == nil
	}
}

func (w *worker) start(ctx context.Context) (*process.Process, error) {
	if err := w.bind(ctx); err != nil {
		return nil, err
	}
	if len(w.pod.Spec.Containers) > 1 || len(w.pod.Spec.InitContainers) > 0 {
		return nil, errors.New("the pod runner supports one container per pod")
	}
	image, ok := w.runner.image(w.container.Image)
	if !ok {
		return nil, fmt.Errorf("the pod runner has no program for image %s", w.container.Image)
	}
	if err := w.volumes.sync(ctx); err != nil {
		return nil, err
	}
	if err := w.attach(); err != nil {
		return nil, err
	}
	args, env, err := w.command(image)
	if err != nil {
		return nil, err
	}
	if image.Isolated && w.network == nil {
		if w.network, err = w.isolate(image.Admitted); err != nil {
			return nil, err
		}
	}
	spec := process.Spec{Path: image.Path, Args: args, Env: env, Log: filepath.Join(w.dir, logName), Network: w.network}
	if w.attachment != nil {
		return w.attachment.Start(spec)
	}
	return process.Start(spec)
}

// attach asks the namespace's plugin, if it has one, for the pod's network.
func (w *worker) attach() (err error) {
	plugin := w.runner.plugin(w.pod.Namespace)
	if plugin == nil || w.attachment != nil {
		return nil
	}
	w.attachment, err = plugin(w.pod)
	if w.attachment != nil {
		w.ip = w.attachment.IP
	}
	return err
}

// isolate returns a network in which the pod has its ports, the API server and the cluster proxy.
func (w *worker) isolate(admitted []string) (*process.Network, error) {
	network, err := process.NewNetwork()
	if err != nil {
		return nil, err
	}
	err = errors.Join(network.Admit(w.runner.cluster.Address), network.Admit(w.runner.proxy))
	for _, address := range admitted {
		err = errors.Join(err, network.Admit(address))
	}
	for _, port := range w.container.Ports {
		err = errors.Join(err, network.Publish(w.ip, strconv.Itoa(int(port.ContainerPort))))
	}
	if err != nil {
		network.Close()
		return nil, err
	}
	return network, nil
}

// supervise returns once the process has exited, for whatever reason.
func (w *worker) supervise(ctx context.Context, child *process.Process) {
	w.process.Store(child)
	w.state.waiting, w.state.starts, w.state.startedAt = "", w.state.starts+1, time.Now()
	defer func() {
		w.state.ready, w.state.waiting = false, fmt.Sprintf("exited with code %d", child.ExitCode())
		w.log(w.state.waiting)
		w.report(ctx)
	}()

	grace := time.Duration(*w.pod.Spec.TerminationGracePeriodSeconds) * time.Second
	health := newHealth(w.pod, w.ip)
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		select {
		case <-child.Done():
			return
		case <-ctx.Done():
			child.Kill()
			return
		case <-w.deleted:
			child.Terminate(ctx, grace)
			return
		case <-w.woken:
			w.refreshVolumes(ctx)
		case <-ticker.C:
			if w.volumes.tokensDue() {
				w.refreshVolumes(ctx)
			}
			ready, alive := health.check(ctx)
			if !alive {
				w.log("failed its liveness or startup probe")
				if liveness := w.pod.Spec.Containers[0].LivenessProbe; liveness != nil && liveness.TerminationGracePeriodSeconds != nil {
					grace = time.Duration(*liveness.TerminationGracePeriodSeconds) * time.Second
				}
				child.Terminate(ctx, grace)
				return
			}
			w.state.ready = ready
			w.report(ctx)
		}
	}
}

// refreshVolumes leaves a running pod its old files where new ones can't be had, as the kubelet does.
func (w *worker) refreshVolumes(ctx context.Context) {
	if err := w.volumes.sync(ctx); err != nil {
		w.log(err.Error())
	}
}

// log adds a line to the pod's own log, where whoever debugs the pod will look.
func (w *worker) log(message string) {
	if file, err := os.OpenFile(filepath.Join(w.dir, logName), os.O_WRONLY|os.O_APPEND, 0); err == nil {
		fmt.Fprintln(file, "pod runner:", message)
		file.Close()
	}
}
