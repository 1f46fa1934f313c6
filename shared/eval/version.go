package eval

// Version changes whenever a score could: with the scorer, its settings, the models or a case's labels.
func (s *Suite) Version() string {
	parts := []string{s.identity}
	for _, c := range s.cases {
		parts = append(parts, s.digests[c.ID])
	}
	return digest(parts...)
}
