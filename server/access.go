package server

import (
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// The editor needs inline styles and images. Nothing needs an inline script.
const contentPolicy = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// authorize lets through the requests of this server's own pages and of clients
// that have the token. The check of Host defeats a foreign name that is made to resolve to this machine.
func (s *Server) authorize(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-cache")
		switch origin := r.Header.Get("Origin"); {
		case !s.isOwnHost(r):
			refuse(w, http.StatusForbidden, fmt.Sprintf("the host %q is not this server; see --allow-host", r.Host))
		case origin != "" && origin != "http://"+r.Host && origin != "https://"+r.Host:
			refuse(w, http.StatusForbidden, fmt.Sprintf("pages from %q may not use this server", origin))
		case strings.HasPrefix(r.URL.Path, "/api/") && !s.hasToken(r):
			header.Set("WWW-Authenticate", "Bearer")
			refuse(w, http.StatusUnauthorized, "send the server's token as Authorization: Bearer TOKEN")
		case r.ContentLength > maxRequestBytes:
			refuse(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("a request may have %d MiB", maxRequestBytes>>20))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (s *Server) isOwnHost(r *http.Request) bool {
	host := strings.ToLower((&url.URL{Host: r.Host}).Hostname())
	ip := net.ParseIP(host)
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return host == "localhost" || ip.IsLoopback() || local != nil && local.IP.Equal(ip) ||
		slices.ContainsFunc(s.config.Hosts, func(allowed string) bool { return strings.EqualFold(allowed, host) })
}

func (s *Server) hasToken(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare([]byte(token), []byte(s.config.Token)) == 1
}

// refuse answers with an error of the API's own form.
func refuse(w http.ResponseWriter, status int, detail string) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(huma.NewError(status, detail)) // the client may be gone
}
