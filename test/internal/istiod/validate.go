package istiod

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// ErrInvalid is wrapped by the error for an object that istiod refuses.
var ErrInvalid = errors.New("istiod refuses the object")

// Validate asks istiod's admission webhook about an object. One without a kind is taken to be the
// networking.istio.io/v1 kind that its Go type is named after.
func (d *Istiod) Validate(ctx context.Context, object runtime.Object) error {
	gvk := object.GetObjectKind().GroupVersionKind()
	if gvk.Empty() {
		gvk.Group, gvk.Version, gvk.Kind = "networking.istio.io", "v1", reflect.TypeOf(object).Elem().Name()
		object = object.DeepCopyObject()
		object.GetObjectKind().SetGroupVersionKind(gvk)
	}
	review := admissionv1.AdmissionReview{
		TypeMeta: metav1.TypeMeta{APIVersion: "admission.k8s.io/v1", Kind: "AdmissionReview"},
		Request: &admissionv1.AdmissionRequest{
			Kind:      metav1.GroupVersionKind(gvk),
			Operation: admissionv1.Create,
			Object:    runtime.RawExtension{Object: object},
		},
	}
	body, err := json.Marshal(review)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, d.URL+"/validate", bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(&review); err != nil || review.Response == nil {
		return errors.Join(fmt.Errorf("/validate gave no verdict: %s", response.Status), err)
	}
	if !review.Response.Allowed {
		return fmt.Errorf("%w: %s", ErrInvalid, review.Response.Result.Message)
	}
	return nil
}
