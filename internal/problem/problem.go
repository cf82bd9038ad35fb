// Package problem names what can be wrong with one service, and keeps lists of such problems short.
package problem

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// The reasons of problems.
const (
	WriteRefused      = "WriteRefused"
	WriteFailed       = "WriteFailed"
	Undeliverable     = "Undeliverable"
	Overdue           = "Overdue"
	Unreadable        = "Unreadable"
	QuerySkipped      = "QuerySkipped"
	ServiceNotFound   = "ServiceNotFound"
	HostClaimed       = "HostClaimed"
	ClaimLimited      = "ClaimLimited"
	NoVirtualIP       = "NoVirtualIP"
	InvalidHost       = "InvalidHost"
	TooLarge          = "TooLarge"
	InvalidAddress    = "InvalidAddress"
	InvalidPort       = "InvalidPort"
	MissingPort       = "MissingPort"
	NameNotFollowed   = "NameNotFollowed"
	RoleFailing       = "RoleFailing"
	HostLeftOut       = "HostLeftOut"
	PortDropped       = "PortDropped"
	UDP               = "UDP"
	LeftToDNS         = "LeftToDNS"
	HostnameNotRouted = "HostnameNotRouted"
	PortLeftOut       = "PortLeftOut"
	ResolutionChanged = "ResolutionChanged"
	NameRewritten     = "NameRewritten"
	UnknownProtocol   = "UnknownProtocol"
	LabelDropped      = "LabelDropped"
)

// Reasons lists all reasons, the gravest first.
var Reasons = []string{
	WriteRefused, WriteFailed, Undeliverable, Unreadable, Overdue,
	HostClaimed, NoVirtualIP, InvalidHost, TooLarge, InvalidAddress, NameNotFollowed, InvalidPort, MissingPort,
	ServiceNotFound, UDP, HostnameNotRouted, RoleFailing, HostLeftOut, PortLeftOut, PortDropped, LeftToDNS, ClaimLimited, ResolutionChanged, NameRewritten, UnknownProtocol, LabelDropped,
	QuerySkipped,
}

// IsStale reports whether a reason means that a service's endpoints have stopped following Consul.
func IsStale(reason string) bool {
	return slices.Contains([]string{WriteRefused, WriteFailed, Undeliverable, Unreadable, Overdue}, reason)
}

// New makes a problem that is safe to print, and small enough for a status.
func New(service, reason, message string) common.Problem {
	return common.Problem{
		Service: fmt.Sprintf("%.128s", events.Escape(service)),
		Reason:  reason,
		Message: Shorten(message),
	}
}

// Shorten cuts a problem's message to a length that suits a status.
func Shorten(message string) string { return fmt.Sprintf("%.400s", message) }

// Oversized is the message of TooLarge, which both the adapter and the sink report.
func Oversized(instances int) string {
	return fmt.Sprintf("instances too big for an event are skipped (%d): give them fewer tags or less Meta", instances)
}

// Log gathers one service's problems. It keeps the first of each reason, and counts the rest.
type Log struct {
	first map[string]string
	count map[string]int
}

// Add records a problem. Text from Consul must be quoted in the message.
func (l *Log) Add(reason, message string) {
	if l.first == nil {
		l.first = map[string]string{}
		l.count = map[string]int{}
	}
	l.count[reason]++
	if l.count[reason] == 1 {
		l.first[reason] = message
	}
}

// Problems gives one problem for each reason that was added.
func (l *Log) Problems(service string) []common.Problem {
	var problems []common.Problem
	for _, reason := range Reasons {
		count := l.count[reason]
		switch {
		case count == 1:
			problems = append(problems, New(service, reason, l.first[reason]))
		case count > 1:
			problems = append(problems, New(service, reason, fmt.Sprintf("%s (and %d more)", l.first[reason], count-1)))
		}
	}
	return problems
}

// Totals sums up for a status, which lists only the gravest problems.
func Totals(services, instances int, problems []common.Problem) common.Totals {
	gravest := slices.SortedFunc(slices.Values(problems), func(a, b common.Problem) int {
		if a.Reason != b.Reason {
			return cmp.Compare(slices.Index(Reasons, a.Reason), slices.Index(Reasons, b.Reason))
		}
		return cmp.Or(cmp.Compare(a.Service, b.Service), cmp.Compare(a.Message, b.Message))
	})
	return common.Totals{
		Services:     int32(services),
		Instances:    int32(instances),
		Problems:     gravest[:min(len(gravest), common.MaxProblems)],
		ProblemCount: int32(len(problems)),
	}
}

// SafeToShow cuts from a registered address what stands before an @, which may be a password.
func SafeToShow(address string) string { return address[strings.LastIndex(address, "@")+1:] }
