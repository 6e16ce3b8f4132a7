package wire

// An Announcement tells an editor how to reach the server of a project.
type Announcement struct {
	Version int    `json:"version"` // of this format
	URL     string `json:"url"`
	Token   string `json:"token"`
	Project string `json:"project"` // its ID in the API
	Root    string `json:"root"`    // the project's folder
	Dir     string `json:"dir"`     // the folder from which the API's relative paths start
	PID     int    `json:"pid"`
}

// A Session is one editor's unsaved buffers.
type Session struct {
	ID string `json:"id"`
}

// Subject is the part of an answer that says what was found at the cursor.
type Subject struct {
	At   *PlaceRef `json:"at,omitempty" doc:"What the answer is about"`
	Note string    `json:"note,omitempty" doc:"Why there is nothing to answer about"`
}

// Marks is the coverage of a file, at the places that the editor has. A function that has changed has none.
type Marks struct {
	Lines []LineMark `json:"lines" nullable:"false"`
	Gaps  []GapMark  `json:"gaps" nullable:"false" doc:"One for each group with a gap that ends in the file, the most useful first"`
	Note  string     `json:"note,omitempty" doc:"Why the file has no marks"`
}

// A LineMark is what happened on a line.
type LineMark struct {
	LineCoverage
	Status string   `json:"status" enum:"covered,partial,missed" doc:"Partial is for a line that ran, and lacks a feasible flow"`
	Tests  []string `json:"tests" doc:"The tests that ran it"`
}

// A GapMark is the first gap of a group.
type GapMark struct {
	From   PlaceRef `json:"from"`
	To     PlaceRef `json:"to"`
	Others int      `json:"others" doc:"How many more the group has"`
}

// A GraphAddress is where the browser shows a function's graph.
type GraphAddress struct {
	Subject
	URL string `json:"url,omitempty" doc:"It has no token. A browser that lacks one takes ?token=TOKEN before the #"`
}
