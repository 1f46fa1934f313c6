package rig

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/saturday/saturday/evals/cloud/iam"
	"github.com/saturday/saturday/shared/testenv"
	"github.com/saturday/saturday/shared/testenv/moto"
)

// As returns the configuration with which a function, named by its logical id, calls AWS.
func (s *Stack) As(id string) aws.Config {
	cfg := moto.Config(s.Endpoint)
	cfg.Credentials = credentials.NewStaticCredentialsProvider(id, "testing", "")
	return cfg
}

// Denials returns the calls that were refused, and forgets them. Any that are left when the test ends fail it.
func (s *Stack) Denials() (denials []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	denials, s.denials = s.denials, nil
	return denials
}

// serveAWS is the endpoint of every service. The owner's key may do anything.
func (s *Stack) serveAWS(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the caller was killed
	}
	key, service := iam.Signer(r)
	if key != testenv.AWSKey {
		if err := s.authorise(key, r, body); err != nil {
			s.deny(err)
			refuse(w, http.StatusForbidden, "AccessDeniedException", err.Error())
			return
		}
	}
	switch service {
	case "lambda":
		s.serveInvoke(w, r, body)
	case "states":
		s.serveStartExecution(w, body)
	default:
		r.Body = io.NopCloser(bytes.NewReader(body))
		s.toMoto.ServeHTTP(w, r)
	}
}

func (s *Stack) authorise(key string, r *http.Request, body []byte) error {
	function, known := s.Template.Functions[key]
	if !known || r.Method == http.MethodConnect || r.URL.IsAbs() {
		return fmt.Errorf("a request for %s is for no stand-in", r.Host)
	}
	calls, err := iam.Needs(r, body)
	if err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	if i := slices.IndexFunc(calls, func(c iam.Call) bool { return !function.Policy.Allows(c) }); i >= 0 {
		return fmt.Errorf("%s may not %s", key, calls[i])
	}
	return nil
}

// hideMissing does as S3 does: only a caller who may list the bucket learns that a key is missing.
func (s *Stack) hideMissing(answer *http.Response) error {
	key, service := iam.Signer(answer.Request)
	function, limited := s.Template.Functions[key]
	list := iam.Call{Action: "s3:ListBucket", Resource: "arn:aws:s3:::" + s.Template.Bucket}
	if service != "s3" || answer.StatusCode != http.StatusNotFound || !limited || function.Policy.Allows(list) {
		return nil
	}
	s.deny(fmt.Errorf("%s may not %s, so the missing %s reads as forbidden", key, list, answer.Request.URL.Path))
	missing := answer.Body
	answer.StatusCode, answer.Header, answer.ContentLength = http.StatusForbidden, http.Header{"Content-Type": {"application/xml"}}, -1
	answer.Body = io.NopCloser(strings.NewReader("<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>"))
	return missing.Close()
}

func (s *Stack) deny(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.denials = append(s.denials, err.Error())
}

func (s *Stack) serveInvoke(w http.ResponseWriter, r *http.Request, payload []byte) {
	arn, invokes := iam.Invoked(r)
	if !invokes || s.functionID(arn) == "" {
		refuse(w, http.StatusNotFound, "ResourceNotFoundException", "Function not found: "+arn)
		return
	}
	if r.Header.Get("X-Amz-Invocation-Type") == "Event" {
		s.invokeLater(arn, payload)
		w.WriteHeader(http.StatusAccepted)
		return
	}
	answer, failure := s.invoke(arn, payload)
	if failure != nil {
		w.Header().Set("X-Amz-Function-Error", "Unhandled")
		answer = []byte(failure.Cause)
	}
	_, _ = w.Write(answer)
}

func refuse(w http.ResponseWriter, status int, code, message string) {
	w.Header().Set("X-Amzn-Errortype", code)
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, `{"__type": %q, "message": %q}`, code, message)
}
