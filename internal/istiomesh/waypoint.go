package istiomesh

// WaypointNamespace reads from an object's labels where its waypoint runs. It is "" for the choice of no waypoint.
// Labels that make no choice leave it to those of the object's namespace.
func WaypointNamespace(labels map[string]string, own string) (namespace string, isChosen bool) {
	name := labels["istio.io/use-waypoint"]
	if name == "" || name == "none" {
		return "", name != ""
	}
	if other := labels["istio.io/use-waypoint-namespace"]; other != "" {
		return other, true
	}
	return own, true
}
