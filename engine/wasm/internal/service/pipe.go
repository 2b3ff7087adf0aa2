package service

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
)

// maxAwaited is a reader and a writer for every descriptor that a guest can have.
const maxAwaited = 512

func init() { register(pipeHandlers) }

// pipeHandlers give the Node layer, which has only read and close, the rest of what a pipe needs.
var pipeHandlers = map[string]handler{
	"pipe.open":    {0, openPipe},
	"pipe.write":   {2, writePipe},
	"pipe.wait":    {2, waitForPipes},
	"pipe.failure": {1, pipeFailure},
}

// status is a count, or a negated error number.
func status(n int, errno vfs.Errno) []byte {
	if errno != vfs.OK {
		n = -int(errno)
	}
	return strconv.AppendInt(nil, int64(n), 10)
}

func openPipe(s *Session, _ [][]byte) ([]byte, error) {
	reader, writer, errno := s.System.Pipe()
	if errno != vfs.OK {
		return status(0, errno), nil
	}
	return fmt.Appendf(nil, "%d %d", reader, writer), nil
}

func writePipe(s *Session, args [][]byte) ([]byte, error) {
	fd, err := naturals(args[:1])
	if err != nil {
		return nil, err
	}
	return status(s.System.Offer(uint32(fd[0]), args[1])), nil
}

func waitForPipes(s *Session, args [][]byte) ([]byte, error) {
	milliseconds, err := strconv.ParseFloat(shortName(args[0]), 64)
	if err != nil || math.IsNaN(milliseconds) || len(args[1]) > maxAwaited*len("r255 ") {
		return nil, errors.New("pipe.wait takes a time and a short list")
	}
	awaited := strings.Fields(string(args[1]))
	s.Charge(int64(len(awaited)))
	var ready []string
	s.System.Await(time.Duration(min(max(milliseconds, 0), math.MaxInt32)*float64(time.Millisecond)), func() bool {
		for _, word := range awaited {
			if fd, err := strconv.ParseUint(word[1:], 10, 32); err != nil || s.System.Ready(uint32(fd), word[0] == 'w') {
				ready = append(ready, word)
			}
		}
		return ready != nil
	})
	return []byte(strings.Join(ready, " ")), nil
}

func pipeFailure(s *Session, args [][]byte) ([]byte, error) {
	fd, err := naturals(args[:1])
	if err != nil {
		return nil, err
	}
	if failure := s.System.Failure(uint32(fd[0])); failure != nil {
		return []byte(failure.Error()), nil
	}
	return nil, nil
}
