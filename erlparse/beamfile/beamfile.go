// Package beamfile reads what a compiled module says about its own origin: the
// forms that it was compiled from, the compiler's options, and the calls that it made of them.
//
// A .beam file is an IFF container of named chunks, which may be gzipped as a
// whole. Only the chunks that are asked for are decoded.
package beamfile

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"erlflow/erlparse/etf"
)

// The reasons for which a well-formed file has no forms.
var (
	ErrNoDebugInfo = errors.New("compiled without debug_info")
	ErrEncrypted   = errors.New("its debug_info is encrypted")
	ErrNotErlang   = errors.New("not compiled from Erlang")
)

var errTruncated = errors.New("the BEAM file is cut short")

// A File is a compiled module.
type File struct {
	chunks map[string][]byte
}

// Parse splits the contents of a .beam file into chunks, which share their bytes with data.
func Parse(data []byte) (*File, error) {
	data, err := gunzip(data)
	if err != nil {
		return nil, fmt.Errorf("bad compressed BEAM file: %w", err)
	}
	if len(data) < 12 || string(data[:4]) != "FOR1" || string(data[8:12]) != "BEAM" {
		return nil, errors.New("not a BEAM file")
	}
	_, body, _, ok := cutChunk(data)
	if !ok || len(body) < 4 {
		return nil, errTruncated
	}
	f := &File{chunks: map[string][]byte{}}
	for rest := body[4:]; len(rest) > 0; {
		var id string
		if id, body, rest, ok = cutChunk(rest); !ok {
			return nil, errTruncated
		}
		f.chunks[id] = body
	}
	return f, nil
}

// gunzip undoes the compiler's option "compressed".
func gunzip(data []byte) ([]byte, error) {
	if !bytes.HasPrefix(data, []byte{0x1f, 0x8b}) {
		return data, nil
	}
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	plain, err := io.ReadAll(io.LimitReader(r, etf.MaxSize+1))
	if len(plain) > etf.MaxSize {
		return nil, fmt.Errorf("it takes more than %d MiB", etf.MaxSize>>20)
	}
	return plain, err
}

// cutChunk takes a name, a size and a body that is padded to four bytes off data.
func cutChunk(data []byte) (id string, body, rest []byte, ok bool) {
	if len(data) < 8 {
		return "", nil, nil, false
	}
	size := int64(binary.BigEndian.Uint32(data[4:]))
	rest = data[8:]
	if size > int64(len(rest)) {
		return "", nil, nil, false
	}
	return string(data[:4]), rest[:size], rest[min((size+3)&^3, int64(len(rest))):], true
}

// Forms returns the module's abstract forms, as they were after the last parse transform.
func (f *File) Forms() (etf.List, error) {
	chunk := f.chunks["Dbgi"]
	switch {
	case len(chunk) == 0:
		return nil, ErrNoDebugInfo
	case chunk[0] == 0: // in the place of the term format's version
		return nil, ErrEncrypted
	}
	term, err := etf.Decode(chunk)
	if err != nil {
		return nil, fmt.Errorf("reading debug_info: %w", err)
	}
	info, _ := term.(etf.Tuple)
	if len(info) != 3 || info[0] != etf.Atom("debug_info_v1") {
		return nil, errUnknownDebugInfo
	}
	if backend, ok := info[1].(etf.Atom); ok && backend != "erl_abstract_code" {
		return nil, fmt.Errorf("%w (its debug_info is for %s)", ErrNotErlang, backend)
	}
	if data, _ := info[2].(etf.Tuple); len(data) == 2 {
		if forms, ok := data[0].(etf.List); ok {
			return forms, nil
		}
		if data[0] == etf.Atom("none") {
			return nil, ErrNoDebugInfo
		}
	}
	return nil, errUnknownDebugInfo
}

var errUnknownDebugInfo = errors.New("its debug_info has an unknown layout")
