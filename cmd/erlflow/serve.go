package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"erlflow/internal/home"
	"erlflow/server"
	"erlflow/server/workspace"
)

const (
	defaultAddress = "127.0.0.1:4477"
	leastMemory    = 128 << 20
)

func serveCommand() *cobra.Command {
	var m measured
	var address string
	config := server.Config{Version: version(), Memory: server.DefaultMemory}
	cmd := &cobra.Command{
		Use:   "serve [PATH...]",
		Short: "Explore flow graphs and coverage in a browser, or through a REST API",
		Long: `Explore flow graphs and coverage in a browser, or through a REST API.

With a PATH it shows that project with its stored coverage, and follows changes
to both. With none it shows a demo. The token is $ERLFLOW_TOKEN, else a random one.`,
		Example: "  erlflow serve\n  erlflow serve . --listen 127.0.0.1:8080",
		GroupID: groupCode,
	}
	m.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&address, "listen", "", "listen on `HOST:PORT` (default: "+defaultAddress+", or a free port if that is taken)")
	flags.StringArrayVar(&config.Hosts, "allow-host", nil, "answer requests for the host `NAME` too, as behind a proxy")
	flags.StringVar(&config.Database, "database", "", "keep uploads and runs in `FILE` (default: erlflow/server.db in the user's settings folder)")
	flags.Var((*byteSize)(&config.Memory), "max-memory", fmt.Sprintf("keep within `SIZE` of memory, and stop work that needs more (default %dGiB)", server.DefaultMemory>>30))
	cmd.RunE = func(cmd *cobra.Command, paths []string) (err error) {
		if config.Memory < leastMemory {
			return fmt.Errorf("--max-memory must be at least %dMiB", leastMemory>>20)
		}
		debug.SetMemoryLimit(config.Memory)
		config.Token = cmp.Or(os.Getenv("ERLFLOW_TOKEN"), rand.Text())
		config.Log = cmd.ErrOrStderr()
		if config.CacheDir, err = home.CacheDir(); err != nil {
			return err
		}
		if config.Database == "" {
			dir, err := home.SettingsDir()
			if err != nil {
				return fmt.Errorf("%w; give --database", err)
			}
			config.Database = filepath.Join(dir, "server.db")
		}
		if len(paths) > 0 {
			if _, err := m.open(cmd, paths); err != nil {
				return err
			}
			config.Disk = &workspace.Disk{Paths: paths, Config: m.config, Data: m.dataFile, Scope: m.scope}
		} else if m.dataFile != "" {
			return errors.New("--data needs the PATH of the project that it measured")
		}
		return serve(cmd, address, config)
	}
	return cmd
}

func serve(cmd *cobra.Command, address string, config server.Config) error {
	listener, err := net.Listen("tcp", cmp.Or(address, defaultAddress))
	if address == "" && errors.Is(err, syscall.EADDRINUSE) {
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return err
	}
	defer listener.Close()
	bound := *listener.Addr().(*net.TCPAddr)
	if !bound.IP.IsLoopback() {
		note(cmd, "other machines can reach this server, and its traffic is not encrypted")
	}
	if bound.IP.IsUnspecified() {
		bound.IP = net.IPv4(127, 0, 0, 1)
	}
	if host, _, _ := net.SplitHostPort(address); host != "" {
		config.Hosts = append(config.Hosts, host)
	}

	ctx := cmd.Context()
	s, err := server.New(ctx, config)
	if err != nil {
		return err
	}
	defer s.Close()
	base := "http://" + bound.String()
	if config.Disk != nil {
		if withdraw, err := s.Announce(base); err != nil {
			note(cmd, "editors will not find this server: %v", err)
		} else {
			defer withdraw()
		}
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Serving %s at %s/?token=%s\n", s.Home.Name, base, url.QueryEscape(config.Token))

	web := &http.Server{
		Handler: s, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	context.AfterFunc(ctx, func() { web.Close() })
	if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
