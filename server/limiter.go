package server

import (
	"context"
	"fmt"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"erlflow/internal/parallel"
)

// retryAfter is in seconds.
const retryAfter = "2"

// A limiter lets some work run, lets some more wait, and refuses the rest.
type limiter struct {
	what              string
	admitted, running chan struct{}
}

func newLimiter(what string, running, waiting int) *limiter {
	return &limiter{what, make(chan struct{}, running+waiting), make(chan struct{}, running)}
}

// admit takes a place in the queue. Unless it fails, it must be followed by run.
func (g *limiter) admit() error {
	select {
	case g.admitted <- struct{}{}:
		return nil
	default:
		running := cap(g.running)
		busy := fmt.Sprintf("the server is busy: %d %s are running and %d are waiting", running, g.what, cap(g.admitted)-running)
		return huma.ErrorWithHeaders(huma.Error429TooManyRequests(busy), http.Header{"Retry-After": {retryAfter}})
	}
}

// run waits for its turn, and does the work. A panic costs that work only.
func (g *limiter) run(ctx context.Context, work func() error) error {
	defer func() { <-g.admitted }()
	select {
	case g.running <- struct{}{}:
		defer func() { <-g.running }()
		return parallel.Recovering(work)
	case <-ctx.Done():
		return ctx.Err()
	}
}
