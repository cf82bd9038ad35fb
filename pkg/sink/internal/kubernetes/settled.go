package kubernetes

// Settled reports whether only refused writes are pending. To wait for those would hold a handover up for nothing.
func (s *Scheduler) Settled() bool {
	refused := 0
	for _, failed := range s.failures {
		if isRefusal(failed.err) {
			refused++
		}
	}
	return s.Pending() == refused
}

// Settled implements output.Output.
func (w *Writer) Settled() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.paused || w.scheduler.Settled()
}
