package codehosttest

import (
	"cmp"
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"time"
)

// Drop is the Status of a fault that cuts the connection. Go's client may repeat a GET that is dropped.
const Drop = -1

// Fault disturbs the next calls that match.
type Fault struct {
	Method string // "" for any
	Path   string // a part of the path, such as "/issues"; "" for any
	Times  int    // 0 is once

	Status  int // to answer with, or Drop; 0 leaves the answer alone
	Message string
	Header  map[string]string
	After   bool   // the call takes effect first, and its answer is lost
	First   func() // runs just before the call, to stage a race; may be nil
}

// Fail adds a fault.
func (s *Server) Fail(f Fault) {
	defer s.lock()()
	f.Times = max(f.Times, 1)
	s.faults = append(s.faults, &f)
}

// RateLimit refuses the next calls, asking each to wait.
func (s *Server) RateLimit(times int, wait time.Duration) {
	s.Fail(Fault{Times: times, Status: http.StatusForbidden, Message: "You have exceeded a secondary rate limit.",
		Header: map[string]string{"Retry-After": strconv.Itoa(int(wait.Seconds()))}})
}

// Heal removes every fault that has not fired yet.
func (s *Server) Heal() {
	defer s.lock()()
	s.faults = nil
}

func (s *Server) takeFault(req *http.Request) Fault {
	defer s.lock()()
	for _, f := range s.faults {
		if f.Times > 0 && cmp.Or(f.Method, req.Method) == req.Method && strings.Contains(req.URL.Path, f.Path) {
			f.Times--
			return *f
		}
	}
	return Fault{}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	fault := s.takeFault(req)
	if fault.First != nil {
		fault.First()
	}
	answer := httptest.NewRecorder()
	defer s.lock()()
	if fault.Status == 0 || fault.After {
		s.routes.ServeHTTP(answer, req)
	}
	status := cmp.Or(fault.Status, answer.Code)
	s.requests = append(s.requests, Request{req.Method, req.URL.Path, bearer(req), max(status, 0)})
	for name, value := range fault.Header {
		w.Header().Set(name, value)
	}
	switch fault.Status {
	case Drop:
		panic(http.ErrAbortHandler)
	case 0:
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(status)
		_, _ = answer.Body.WriteTo(w) // the caller may have gone
	default:
		problem(status, cmp.Or(fault.Message, http.StatusText(status))).write(w)
	}
}
