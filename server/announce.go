package server

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"erlflow/analysis/wire"
)

// Announce writes the server's announcement for its owner's eyes alone, and
// returns the function that withdraws it. The file lies in the cache and not in
// the project, where the token might be committed or served to others.
func (s *Server) Announce(url string) (withdraw func(), err error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	path := announcementFile(s.config.CacheDir, s.Home.Root)
	announcement := wire.Announcement{Version: 1, URL: url, Token: s.config.Token, Project: s.Home.ID, Root: s.Home.Root, Dir: dir, PID: os.Getpid()}
	text, _ := json.Marshal(announcement) // it is plain data
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	draft := path + "." + newID()
	if err := os.WriteFile(draft, text, 0o600); err != nil {
		return nil, err
	}
	return func() {
		if now, _ := os.ReadFile(path); bytes.Equal(now, text) { // a later server may have taken over
			os.Remove(path)
		}
	}, os.Rename(draft, path)
}

// announcementFile returns where the server of the project in a folder, given by its absolute path, announces itself.
func announcementFile(cacheDir, root string) string {
	if target, err := filepath.EvalSymlinks(root); err == nil { // an editor may have come by other links
		root = target
	}
	return filepath.Join(cacheDir, "servers", fmt.Sprintf("%x.json", sha256.Sum256([]byte(root))))
}
