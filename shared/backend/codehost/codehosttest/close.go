package codehosttest

// editPull can only close a pull request.
func (r *Repo) editPull(c call, t *thread) reply {
	if ask, ok := decode[struct{ State string }](c); !ok || ask.State != "closed" {
		return malformed()
	}
	if t.Pull.closed == nil {
		r.close(t)
	}
	return r.getPull(c, t)
}
