package beam

import (
	"encoding/binary"
	"fmt"
	"io"
	"sync"

	"erlflow/erlparse/etf"
	"erlflow/runner/beam/internal/message"
)

// A wire carries terms to and from a VM, each after its length, as {packet, 4} has them.
type wire struct {
	in    io.Reader
	out   io.Writer
	mutex sync.Mutex
}

func (w *wire) send(t etf.Term) error {
	data := etf.Encode(t)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	_, err := w.out.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), data...))
	return err
}

// receive returns the next message.
func (w *wire) receive() (message.Fields, error) {
	var size uint32
	if err := binary.Read(w.in, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	if size > etf.MaxSize {
		return nil, fmt.Errorf("a message of %d bytes is too long", size)
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(w.in, data); err != nil {
		return nil, err
	}
	t, err := etf.Decode(data)
	return message.Of(t), err
}

// texts returns a list of Erlang strings.
func texts(strings []string) (list etf.List) {
	for _, s := range strings {
		list = append(list, etf.String(s))
	}
	return list
}

func atoms(names []string) (list etf.List) {
	for _, name := range names {
		list = append(list, etf.Atom(name))
	}
	return list
}
