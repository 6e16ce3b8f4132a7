// Package home finds erlflow's own folders outside any project, and makes them.
//
// Those that it chooses are private to the user, since they hold tokens and code that we run.
package home

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// CacheDir returns the folder for what can be computed again.
func CacheDir() (string, error) {
	if dir := os.Getenv("ERLFLOW_CACHE"); dir != "" {
		return dir, nil
	}
	dir, err := ownDir(os.UserCacheDir)
	if err != nil {
		return "", fmt.Errorf("%w; set ERLFLOW_CACHE", err)
	}
	return dir, nil
}

// SettingsDir returns the folder for what a user keeps apart from any project.
func SettingsDir() (string, error) { return ownDir(os.UserConfigDir) }

// ownDir makes erlflow's folder in one of the user's. A container or a build
// sandbox often has no home to write to, and gets one among the temporary files.
func ownDir(parent func() (string, error)) (string, error) {
	if dir, err := parent(); err == nil {
		dir = filepath.Join(dir, "erlflow")
		if os.MkdirAll(dir, 0o700) == nil && unix.Access(dir, unix.W_OK) == nil {
			return dir, nil
		}
	}
	dir := filepath.Join(os.TempDir(), fmt.Sprint("erlflow-", os.Getuid()))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fmt.Errorf("cannot write in the home folder, nor in the temporary one: %w", err)
	}
	// Anyone can make a folder of this name, and it is to hold tokens and code that we run.
	info, err := os.Lstat(dir)
	if err != nil {
		return "", err
	}
	if !info.IsDir() || info.Mode().Perm() != 0o700 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
		return "", fmt.Errorf("cannot write in the home folder, and %s is not private to you", dir)
	}
	return dir, nil
}
