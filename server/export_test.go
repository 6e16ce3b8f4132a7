package server

// The limits that the tests press on.
const (
	MaxRequestBytes = maxRequestBytes
	MaxCallBytes    = maxCallBytes
	AdmittedRuns    = runningRuns + waitingRuns
)

var AnnouncementFile = announcementFile
