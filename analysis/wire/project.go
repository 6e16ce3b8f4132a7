package wire

import "time"

// A Project is a project as it is now.
type Project struct {
	ID       string   `json:"id"`
	Name     string   `json:"name"`
	OnDisk   bool     `json:"on_disk"`
	Revision int64    `json:"revision" doc:"Rises whenever the sources or the coverage may have changed"`
	OTP      int      `json:"otp" doc:"The OTP release whose language is read"`
	Modules  int      `json:"modules"`
	Units    []Unit   `json:"units" doc:"The groups of modules within which flows are followed: by default the applications"`
	Omitted  []string `json:"omitted,omitempty" doc:"The modules that no figure counts, apart from tests"`
	Errors   int      `json:"errors"`
	Warnings int      `json:"warnings"`

	HasCoverage bool     `json:"has_coverage"`
	Tests       int      `json:"tests"`
	Runners     []string `json:"runners,omitempty"`
	Stale       []Stale  `json:"stale,omitempty" doc:"The modules that have changed since they were measured"`
	Notices     []string `json:"notices,omitempty" doc:"Why some coverage may be missing"`
}

// A Unit is modules that are analyzed together.
type Unit struct {
	Name    string `json:"name"`
	Modules int    `json:"modules"`
	Bytes   int64  `json:"bytes"`
}

// A ProjectEntry is a project in the listing.
type ProjectEntry struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	OnDisk  bool      `json:"on_disk" doc:"It is served from the disk, and cannot be edited or deleted here"`
	Created time.Time `json:"created"`
	Home    bool      `json:"home" doc:"The server was started for it"`
}

// A NewProject is a project to store.
type NewProject struct {
	Name string `json:"name,omitempty" maxLength:"200" doc:"By default that of the first application or module"`
	Upload
}

// An Upload is files from a client.
type Upload struct {
	Files   map[string]string `json:"files,omitempty" doc:"Text by relative path"`
	Encoded map[string][]byte `json:"encoded,omitempty" doc:"Bytes in base64 by relative path, for other encodings and for archives (.zip, .tar, .tar.gz), which are unpacked"`
}

// An Edit is a change to a project's files.
type Edit struct {
	Upload
	Remove []string `json:"remove,omitempty" doc:"The paths of files to remove"`
}

// An AnalyzeRequest is files to analyze, and how to read them.
type AnalyzeRequest struct {
	Upload
	OTP     int               `json:"otp,omitempty" doc:"The OTP release whose language is read; by default the newest"`
	Defines map[string]string `json:"defines,omitempty" doc:"Macros, as for erlc -D; an empty value is true"`
	Levels  []string          `json:"levels,omitempty" maxItems:"17" doc:"The levels to count; by default the standard ones. An empty list asks for the diagnostics alone"`
}
