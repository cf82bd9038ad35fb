package kube

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	auditLog    = "audit.log"
	auditPolicy = `
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
- level: Metadata
  userGroups: [system:serviceaccounts]
  verbs: [create, update, patch, delete, deletecollection]
`
)

// Write is a mutating request by a ServiceAccount, whether or not it succeeded.
type Write struct {
	// User is "<namespace>:<ServiceAccount>".
	User string
	Verb string
	// Resource is like "workloadentries" or "istiosinks/status".
	Resource        string
	Namespace, Name string
	Code            int
}

func (w Write) String() string {
	return fmt.Sprintf("%s %s %s %s/%s: %d", w.User, w.Verb, w.Resource, w.Namespace, w.Name, w.Code)
}

// WriteFilter selects writes. An empty field matches everything.
type WriteFilter struct {
	Since                 time.Time
	User, Verb, Namespace string
	Resources             []string
}

func (f WriteFilter) matches(w Write) bool {
	return fits(f.User, w.User) && fits(f.Verb, w.Verb) && fits(f.Namespace, w.Namespace) &&
		(len(f.Resources) == 0 || slices.Contains(f.Resources, w.Resource))
}

// Writes returns the matching writes by pods, from the API server's audit log.
func (c *Cluster) Writes(filter WriteFilter) ([]Write, error) {
	log, err := os.Open(filepath.Join(c.dir, auditLog))
	if err != nil {
		return nil, err
	}
	defer log.Close()

	var writes []Write
	for decoder := json.NewDecoder(log); ; {
		var event struct {
			Verb                     string
			User                     struct{ Username string }
			ObjectRef                struct{ Resource, Subresource, Namespace, Name string }
			ResponseStatus           struct{ Code int }
			RequestReceivedTimestamp time.Time
		}
		// The last line may still be being written.
		if err := decoder.Decode(&event); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return writes, nil
		} else if err != nil {
			return nil, err
		}
		write := Write{
			User:      strings.TrimPrefix(event.User.Username, "system:serviceaccount:"),
			Verb:      event.Verb,
			Resource:  path.Join(event.ObjectRef.Resource, event.ObjectRef.Subresource),
			Namespace: event.ObjectRef.Namespace,
			Name:      event.ObjectRef.Name,
			Code:      event.ResponseStatus.Code,
		}
		if !event.RequestReceivedTimestamp.Before(filter.Since) && filter.matches(write) {
			writes = append(writes, write)
		}
	}
}
