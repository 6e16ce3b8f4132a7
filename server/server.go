// Package server is the REST API, and serves the browser UI that uses it.
//
// Handlers translate: they take a project's current workspace.State, ask
// the packages of analysis, and answer in the types of package wire. Each file has one
// part of the API, with its routes and their inputs. /openapi.json is made from those.
//
// # Invariants
//
//   - A request for the API has the token, and names this server as its Host and Origin.
//   - Uploaded code is read from memory and run in the embedded interpreter, and never meets the disk or a VM.
//   - No request names a file for the server to read: it gets only what the analysis has read.
//   - Work waits at a limiter, is refused when too much waits, and ends with its request.
//     Uploads, queries and runs have a limiter each, so that no kind holds up another.
//   - A monitor keeps the memory within its limit, by forgetting analyses and then by stopping work.
package server

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"
	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"golang.org/x/sync/semaphore"

	"erlflow/analysis/wire"
	"erlflow/flowgraph/draw"
	"erlflow/flowgraph/draw/layout"
	"erlflow/internal/parallel"
	"erlflow/internal/theme"
	"erlflow/server/db"
	"erlflow/server/workspace"
	"erlflow/web"
)

// The limits on requests and runs.
const (
	DefaultMemory   = 4 << 30
	maxRequestBytes = 32 << 20
	maxCallBytes    = 256 << 10 // of all the calls of a run
	requestTimeout  = 5 * time.Minute
	runningQueries  = 16 // of those that analyze
	waitingQueries  = 64
	runningUploads  = 4
	waitingUploads  = 64
	runningRuns     = 2
	waitingRuns     = 8
)

// A Config says what to serve, and to whom.
type Config struct {
	Token    string
	Hosts    []string // names by which the server may be asked for, beside localhost and its own address
	Database string   // the SQLite file
	CacheDir string
	Disk     *workspace.Disk // nil to serve the demo
	Memory   int64           // in bytes; 0 for DefaultMemory. The caller tells the collector of it too
	Version  string
	Log      io.Writer // takes the server's own faults; may be nil
}

// A Server is an http.Handler.
type Server struct {
	http.Handler
	// Home is the project that the server was started for: that on disk, or the demo.
	Home *workspace.Project

	config    Config
	db        *db.DB
	workspace *workspace.Workspace
	layouts   *layout.Engine
	queries   *limiter
	uploads   *limiter
	bodies    *semaphore.Weighted // the bytes of large requests
	memory    memoryMonitor
	runs      jobQueue
	sessions  workspace.Sessions

	lifetime   context.Context // of the work that outlasts a request
	stop       context.CancelFunc
	background sync.WaitGroup
}

// New opens the database and the project. With no project on disk it runs the demo's tests, unless that is done.
func New(ctx context.Context, config Config) (*Server, error) {
	if config.Token == "" {
		return nil, errors.New("the server needs a token")
	}
	config.Log = cmp.Or(config.Log, io.Discard)
	config.Memory = cmp.Or(config.Memory, DefaultMemory)
	store, err := db.Open(ctx, config.Database)
	if err != nil {
		return nil, err
	}
	s := &Server{
		config: config, db: store, workspace: workspace.New(store), layouts: layout.NewEngine(config.CacheDir),
		queries: newLimiter("queries", runningQueries, waitingQueries),
		uploads: newLimiter("uploads", runningUploads, waitingUploads),
		bodies:  semaphore.NewWeighted(bodiesAtOnce),
		runs:    jobQueue{limiter: newLimiter("runs", runningRuns, waitingRuns)},
	}
	s.lifetime, s.stop = context.WithCancel(ctx)
	s.Handler = s.routes()
	s.memory.limit, s.memory.forget = uint64(config.Memory), func(all bool) {
		s.workspace.Forget(all)
		s.sessions.Forget()
	}
	s.background.Go(func() { s.memory.run(s.lifetime) })
	// The first layout compiles Graphviz, which nobody should wait for. A fault shows again at the next.
	s.background.Go(func() { _, _ = s.layouts.LayOut(s.lifetime, &layout.Graph{}) })
	if config.Disk != nil {
		s.Home, err = s.workspace.Serve(ctx, *config.Disk)
	} else {
		s.Home, err = s.addDemo(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.background.Go(func() { // a head start; the first request meets any fault again
		_ = s.memory.track(s.lifetime, func(ctx context.Context) error {
			return parallel.Recovering(func() error {
				_, err := s.Home.Current(ctx)
				return err
			})
		})
	})
	return s, nil
}

// Close cancels the runs, stores what they have covered, and closes the database.
func (s *Server) Close() error {
	s.stop()
	s.background.Wait()
	return s.db.Close()
}

func (s *Server) routes() http.Handler {
	router := chi.NewRouter()
	router.Use(s.authorize, s.limitBodies, middleware.GetHead)

	config := huma.DefaultConfig("erlflow", cmp.Or(s.config.Version, "devel"))
	config.Info.Description = "Flow graphs and data-flow test coverage for Erlang."
	config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", nil // the pages load from a CDN
	config.Formats = map[string]huma.Format{"application/json": {Marshal: encodeJSON, Unmarshal: decodeJSON}}
	config.Formats["json"] = config.Formats["application/json"] // for the types that end in +json
	config.Transformers = append(config.Transformers, abridge)
	config.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}}
	api := api{huma.NewGroup(humachi.New(router, config), apiPrefix), s}
	s.analyzeRoutes(api)
	s.projectRoutes(api)
	s.sourceRoutes(api)
	s.figureRoutes(api)
	s.graphRoutes(api)
	s.entityRoutes(api)
	s.flowRoutes(api)
	s.criteriaRoutes(api)
	s.runRoutes(api)
	s.editorRoutes(api)

	router.Get("/css/base.css", serveCSS(theme.Stylesheet))
	router.Get("/css/graph.css", serveCSS(draw.Stylesheet))
	router.HandleFunc(apiPrefix+"/*", func(w http.ResponseWriter, r *http.Request) {
		refuse(w, http.StatusNotFound, "the API has no "+r.Method+" "+r.URL.Path+"; /openapi.json lists what it has")
	})
	router.Get("/*", http.FileServerFS(web.Files()).ServeHTTP)
	return router
}

// publishedNames has the schemas that are not named after their types.
var publishedNames = map[reflect.Type]string{
	reflect.TypeFor[wire.PlaceRef]():            "Spot",
	reflect.TypeFor[wire.Entity]():              "Site",
	reflect.TypeFor[wire.Step[wire.PlaceRef]](): "Step",
}

func schemaName(t reflect.Type, hint string) string {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return cmp.Or(publishedNames[t], huma.DefaultSchemaNamer(t, hint))
}

func serveCSS(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, r.URL.Path, time.Time{}, strings.NewReader(text))
	}
}
