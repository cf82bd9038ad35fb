package faultproxy

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
)

// fetch gets a whole reply, for a fault to look at.
func fetch(next http.Handler, r *http.Request) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	next.ServeHTTP(reply, r)
	return reply
}

// relay passes a reply on, unless the client has left.
func relay(w http.ResponseWriter, r *http.Request, reply *httptest.ResponseRecorder) {
	if r.Context().Err() != nil {
		return
	}
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	if _, err := reply.Body.WriteTo(w); err != nil {
		panic(http.ErrAbortHandler)
	}
}

// edit changes the JSON of a good reply.
func edit[T any](w http.ResponseWriter, r *http.Request, next http.Handler, change func(*T)) {
	reply := fetch(next, r)
	if reply.Code == http.StatusOK && r.Context().Err() == nil {
		var value T
		err := json.NewDecoder(reply.Body).Decode(&value)
		if err == nil {
			change(&value)
			reply.Body.Reset()
			reply.Header().Del("Content-Length")
			err = json.NewEncoder(reply.Body).Encode(value)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
	}
	relay(w, r, reply)
}

// without returns a request less some parameters of its query.
func without(r *http.Request, parameters ...string) *http.Request {
	r = r.Clone(r.Context())
	query := r.URL.Query()
	for _, parameter := range parameters {
		query.Del(parameter)
	}
	r.URL.RawQuery = query.Encode()
	return r
}
