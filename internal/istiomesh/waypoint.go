package istiomesh

// The labels that choose a waypoint.
const (
	LabelWaypoint          = "istio.io/use-waypoint"
	LabelWaypointNamespace = "istio.io/use-waypoint-namespace"
)

// WaypointNamespace reads from an object's labels where its waypoint runs. It is "" for the choice of no waypoint.
// Labels that make no choice leave it to those of the object's namespace.
func WaypointNamespace(labels map[string]string, own string) (namespace string, isChosen bool) {
	name := labels[LabelWaypoint]
	if name == "" || name == "none" {
		return "", name != ""
	}
	if other := labels[LabelWaypointNamespace]; other != "" {
		return other, true
	}
	return own, true
}
