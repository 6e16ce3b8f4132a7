package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
)

const (
	largeBody    = 1 << 20
	bodiesAtOnce = 4 * maxRequestBytes
	// mostValues is far more than any request needs. Decoded and checked, a value takes a hundred times its text.
	mostValues = 100_000
	// mostCauses is how many bad fields an error names.
	mostCauses = 10
)

// limitBodies bounds the large bodies that are in memory, since a body is read before its request comes to a limiter.
func (s *Server) limitBodies(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		size := r.ContentLength
		if size < 0 {
			size = maxRequestBytes
		}
		if size > largeBody {
			if !s.bodies.TryAcquire(size) {
				w.Header().Set("Retry-After", retryAfter)
				refuse(w, http.StatusTooManyRequests, fmt.Sprintf("the server is busy: it takes %d MiB of large requests at a time", bodiesAtOnce>>20))
				return
			}
			defer s.bodies.Release(size)
		}
		next.ServeHTTP(w, r)
	})
}

// decodeJSON is json.Unmarshal for a text of at most mostValues.
func decodeJSON(text []byte, into any) error {
	values := 0
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && (c == ',' || c == '[' || c == '{'):
			values++
		}
	}
	if values > mostValues {
		return fmt.Errorf("a request may have %d values", mostValues)
	}
	return json.Unmarshal(text, into)
}

// encodeJSON does not fail for a client that has left, as browsers do all the time: that would be logged as a fault.
func encodeJSON(w io.Writer, answer any) error {
	err := huma.DefaultJSONFormat.Marshal(w, answer)
	if _, gone := errors.AsType[*net.OpError](err); gone {
		return nil
	}
	return err
}

// abridge shortens an error. For each unknown field, it would quote the whole body.
func abridge(_ huma.Context, _ string, answer any) (any, error) {
	if failure, ok := answer.(*huma.ErrorModel); ok {
		failure.Errors = failure.Errors[:min(len(failure.Errors), mostCauses)]
		for _, cause := range failure.Errors {
			cause.Value = nil
		}
	}
	return answer, nil
}
