package main

import (
	"context"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/hashicorp/consul/api"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

const (
	// The machine bears a rate if it makes that many changes for trialPeriod, and routes 99% within borneDelay.
	trialPeriod, borneDelay = 10 * time.Second, time.Second
	overloadPeriod          = time.Minute
	consulWriters           = 32
)

// stretch is the outcome of changes at one rate.
type stretch struct {
	// delays are in the order of the changes.
	delays []time.Duration
	// rate is what Consul took. converged is from its last answer until the sidecar had all.
	rate      float64
	converged time.Duration
}

// overload finds the rate that the machine bears, and then doubles it.
func (b *bench) overload(ctx context.Context, r *rig) error {
	c := thousandServices
	if _, err := r.sync(ctx, c); err != nil {
		return err
	}
	sleep(ctx, time.Minute) // for the adapter's early rounds
	made := 0
	borne, err := highestRate(func(rate int) (bool, error) {
		sleep(ctx, 5*time.Second)
		trial, err := r.reweigh(ctx, c, &made, rate, trialPeriod)
		if err != nil {
			return false, err
		}
		log.Printf("%d changes a second: p99 %s", rate, percentile(trial.delays, 99))
		return percentile(trial.delays, 99) <= borneDelay && trial.rate >= 0.95*float64(rate), nil
	})
	if err != nil {
		return err
	}
	work := c.String() + ", twice the churn that the machine bears"
	if borne == 0 {
		b.table.add(work, "it doesn't bear 25 changes a second", "converges", false)
		return nil
	}
	sleep(ctx, 10*time.Second)
	var doubled stretch
	used, err := r.usedBy(ctx, "overload", func() (err error) {
		doubled, err = r.reweigh(ctx, c, &made, 2*borne, overloadPeriod)
		return err
	})
	if err != nil {
		return err
	}
	var worst []time.Duration
	for third := range slices.Chunk(doubled.delays, len(doubled.delays)/3) {
		worst = append(worst, slices.Max(third).Round(100*time.Millisecond))
	}
	// A queue that grew steadily would make the last third's delay 1.5 times the second's.
	b.table.add(work, fmt.Sprintf("it bears %d a second, and Consul took %.2f × that; the worst delay in each third: %v", borne, doubled.rate/float64(borne), worst),
		"2 ×, and no growth", doubled.rate >= 0.95*float64(2*borne) && float64(worst[2]) <= 1.25*float64(max(worst[0], worst[1])))
	b.table.add(work+": converged", fmt.Sprintf("%.1f s after its end", doubled.converged.Seconds()), "≤ 10 s", doubled.converged <= 10*time.Second)
	b.table.note(work+": all of it", used.String())
	return nil
}

// highestRate goes up in steps of a half, and then tries the middle of the last step.
func highestRate(bears func(rate int) (bool, error)) (borne int, err error) {
	var ok bool
	rate := 50
	for ; ; borne, rate = rate, rate+rate/2 {
		if ok, err = bears(rate); !ok || err != nil {
			break
		}
	}
	if err == nil {
		if ok, err = bears((borne + rate) / 2); ok {
			borne = (borne + rate) / 2
		}
	}
	return borne, err
}

// reweigh raises the weight of one service's first instance after another's. A change counts as routed when that weight
// or a later one is, so that one which is folded into the next still has a delay.
func (r *rig) reweigh(ctx context.Context, c catalog, made *int, rate int, period time.Duration) (stretch, error) {
	s := stretch{delays: make([]time.Duration, rate*int(period.Seconds()))}
	changes, ctx := errgroup.WithContext(ctx)
	writers, began := semaphore.NewWeighted(consulWriters), time.Now()
	for n := range s.delays {
		due := began.Add(time.Duration(n) * time.Second / time.Duration(rate))
		if !sleep(ctx, time.Until(due)) || writers.Acquire(ctx, 1) != nil {
			break
		}
		instance, weight := c.instance(*made%c.services, 0), 2+*made/c.services
		*made++
		changes.Go(func() error {
			address, name := instance.Endpoint(), host(instance.Service)
			routed := r.sidecar.Expect(func(view *xds.View) bool {
				return slices.ContainsFunc(view.Endpoints(name, servicePort, ""), func(e xds.Endpoint) bool { return e.Address == address && int(e.Weight) >= weight })
			})
			registration := instance.Registration()
			registration.Service.Weights = api.AgentWeights{Passing: weight, Warning: 1}
			written := time.Now()
			err := r.consul.Put(ctx, registration)
			if writers.Release(1); err != nil {
				return err
			}
			arrived, err := routed.Wait(ctx)
			s.delays[n] = arrived.Sub(written)
			return err
		})
	}
	if err := writers.Acquire(ctx, consulWriters); err != nil {
		return s, changes.Wait()
	}
	ended := time.Now()
	err := changes.Wait()
	s.rate, s.converged = float64(len(s.delays))/ended.Sub(began).Seconds(), time.Since(ended)
	return s, err
}
