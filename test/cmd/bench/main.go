// Command bench measures the bridge on the local stack against its targets, and prints a table.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A setting is a value of the sink's endpoints, or else its output.
const auto, overMCP = "Auto", "MCP"

var (
	allParts    = []string{"small", "thousand", "plain", "nomad", "spring", "http", "overload", "huge", "huge-shapes", "proxies", "pods", "registrar"}
	allSettings = []string{auto, overMCP, "WorkloadEntries", "Inline"}
)

// bench is the run for one setting.
type bench struct {
	setting string
	table   column
	// synced has the first sync of each catalog, and syncedByAuto those of that setting's run.
	synced, syncedByAuto map[catalog]*firstSync
	// resting is of 1,000 × 5.
	resting usage
	// plainSync is what the shapes of the huge catalog are compared with.
	plainSync time.Duration
}

func main() {
	parts, settings := allParts, []string{auto, overMCP}
	flag.Func("only", "the parts to run, of "+strings.Join(allParts, ","), choose(&parts, allParts))
	flag.Func("endpoints", "the columns, of "+strings.Join(allSettings, ",")+"; the first two by default", choose(&settings, allSettings))
	flag.StringVar(&profileFolder, "profiles", "", "a folder for profiles of the adapter, the sink, istiod and the API server, which slow the run a little")
	flag.Parse()
	if err := runAll(parts, settings); err != nil {
		log.Fatal(err)
	}
}

// choose keeps the order and the spelling of what is known.
func choose(chosen *[]string, known []string) func(string) error {
	return func(text string) error {
		names := strings.Fields(strings.ReplaceAll(text, ",", " "))
		has := func(list []string, name string) bool {
			return slices.ContainsFunc(list, func(other string) bool { return strings.EqualFold(name, other) })
		}
		for _, name := range names {
			if !has(known, name) {
				return fmt.Errorf("%q is none of %s", name, strings.Join(known, ", "))
			}
		}
		*chosen = slices.DeleteFunc(slices.Clone(known), func(name string) bool { return !has(names, name) })
		return nil
	}
}

func runAll(parts, settings []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	results := &table{cells: map[[2]string]string{}}
	defer func() {
		fmt.Printf("\nThrough %s, on %s/%s with %d cores\n\n", results.broker, runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
		results.print()
	}()
	syncedByAuto := map[catalog]*firstSync{}
	for _, setting := range settings {
		b := bench{setting: setting, table: results.addColumn(setting), synced: map[catalog]*firstSync{}, syncedByAuto: syncedByAuto}
		if setting == auto {
			b.synced = syncedByAuto
		}
		if err := b.run(ctx, parts); err != nil {
			return fmt.Errorf("%s: %w", setting, err)
		}
	}
	return nil
}

type step func(context.Context, *rig) error

func (b *bench) run(ctx context.Context, parts []string) error {
	// Each step gets a stack of its own.
	steps := map[string][]step{"small": {b.small}, "thousand": {b.thousandServices}, "overload": {b.overload}, "huge": {b.huge}}
	steps["http"] = []step{b.plainHTTP}
	for part, s := range map[string]shape{"plain": plain, "nomad": nomad, "spring": spring} {
		steps[part] = []step{b.changes(thousandServices.as(s))}
	}
	steps["huge-shapes"] = []step{b.hugeSync(hugeCatalog), b.hugeSync(hugeCatalog.as(nomad)), b.hugeSync(hugeCatalog.as(spring))}
	if b.setting != overMCP {
		steps["proxies"] = []step{b.manyProxies}
		steps["pods"] = []step{b.manyPods}
		steps["registrar"] = []step{b.registrar}
		steps["thousand"] = append(steps["thousand"], b.plainWriters(thousandServices))
		steps["huge"] = append(steps["huge"], b.plainWriters(hugeCatalog))
	}
	for _, part := range parts {
		for _, step := range steps[part] {
			if err := b.withRig(ctx, step); err != nil {
				return fmt.Errorf("%s: %w", part, err)
			}
		}
	}
	return nil
}

// byOutput picks a target.
func byOutput[T comparable](b *bench, kubernetes, mcp T) T {
	if b.setting == overMCP {
		return mcp
	}
	return kubernetes
}
