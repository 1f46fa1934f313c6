package resend

import (
	"context"
	"strings"
)

// Verified lists the domains that the account may send from. A key that may only send cannot tell.
func (s *Sender) Verified(ctx context.Context) (domains []string, known bool, err error) {
	api, seen, err := s.connect()
	if err != nil {
		return nil, false, err
	}
	list, err := api.Domains.ListWithContext(ctx)
	if seen.sendOnly() {
		return nil, false, nil
	} else if err != nil {
		return nil, false, seen.explain(err)
	}
	for _, domain := range list.Data {
		if domain.Status == "verified" || domain.Status == "partially_verified" {
			domains = append(domains, strings.ToLower(domain.Name))
		}
	}
	return domains, true, nil
}
