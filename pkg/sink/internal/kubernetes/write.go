package kubernetes

import (
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/step"
)

// Verb is create, update or delete.
type Verb string

// The verbs of a Write.
const (
	Create Verb = "create"
	Update Verb = "update"
	Delete Verb = "delete"
)

// Write is one request to the API server. An update or a delete is tied to the very version that was
// seen to be the sink's, so it can't hit an object that has become someone else's.
type Write struct {
	Verb Verb
	Key  output.Key
	// Object is what to create or update.
	Object output.Object
	// UID and ResourceVersion are a delete's preconditions.
	UID             types.UID
	ResourceVersion string
	Cause           output.Cause

	service *service
	object  *object
	change  step.Change
	began   time.Time
	// base is the version that the write is to replace.
	base uint64
}

// isRefusal tells an error that is about one object, from one that says the API server is unwell.
func isRefusal(err error) bool {
	return apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsForbidden(err) || apierrors.IsRequestEntityTooLargeError(err)
}

// isRace tells an error that the watch is about to explain.
func isRace(err error) bool {
	return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err)
}

// isUnanswered tells an error after which the write may or may not have been made.
func isUnanswered(err error) bool { return err != nil && !isRefusal(err) && !isRace(err) }
