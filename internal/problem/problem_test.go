package problem

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
)

func TestLogKeepsTheFirstOfEachReason(t *testing.T) {
	var log Log
	log.Add(LabelDropped, "first")
	log.Add(LabelDropped, "second")
	log.Add(InvalidPort, "graver")
	want := []common.Problem{
		{Service: "web", Reason: InvalidPort, Message: "graver"},
		{Service: "web", Reason: LabelDropped, Message: "first (and 1 more)"},
	}
	if got := log.Problems("web"); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestStatusIsBounded(t *testing.T) {
	var problems []common.Problem
	for i := range 500 {
		problems = append(problems, New(fmt.Sprint("a", i), LabelDropped, ""))
	}
	long := strings.Repeat("z\n", 1000)
	totals := Totals(1, 2, append(problems, New(long, HostClaimed, long)))
	if len(totals.Problems) != common.MaxProblems || totals.ProblemCount != 501 {
		t.Errorf("%d problems are listed and %d counted", len(totals.Problems), totals.ProblemCount)
	}
	if p := totals.Problems[0]; p.Reason != HostClaimed || len(p.Service) != 128 || strings.Contains(p.Service, "\n") || len(p.Message) != 400 {
		t.Errorf("the first problem is %+v, want the gravest, escaped and cut", p)
	}
}
