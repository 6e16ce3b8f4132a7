// Package revision asks git how a project differs from an earlier revision.
//
// # Model
//
// The work tree is compared with the commit at which it parted from the
// revision, as a pull request does. [ChangesSince] gives the lines of Erlang
// that differ, and [ChangedFiles] whole files of any kind. An untracked file is all new.
//
// # Invariants
//
//   - Git is only asked: the work tree and the history stay as they are.
//   - The user's settings for diffs do not change the answer.
package revision
