// Package testweb is the web site that tests serve on loopback, for scripts to make requests to.
package testweb

import (
	"cmp"
	"compress/gzip"
	"compress/zlib"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
)

// Handler returns a fresh site.
func Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/orders", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `[{"id": 1, "total": 30}, {"id": 2, "total": 12}]`)
	})
	mux.HandleFunc("/echo", echo)
	mux.HandleFunc("/status/{code}", func(w http.ResponseWriter, r *http.Request) { w.WriteHeader(number(r, "code")) })
	mux.HandleFunc("/redirect/{code}", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, cmp.Or(r.URL.Query().Get("to"), r.URL.Path), number(r, "code"))
	})
	mux.HandleFunc("/bytes/{count}", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, strings.Repeat("x", number(r, "count")))
	})
	mux.HandleFunc("/encoded/{coding}", encoded)
	mux.HandleFunc("/hang", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	mux.HandleFunc("/cut", func(w http.ResponseWriter, _ *http.Request) {
		say(w, "half")
		panic(http.ErrAbortHandler)
	})

	// A meeting answers once so many requests have come to it, which shows that they were open at once.
	var meetings meetings
	mux.HandleFunc("/meet/{name}/{count}", func(w http.ResponseWriter, r *http.Request) {
		meetings.attend(r)
		say(w, "met")
	})
	// These go to a meeting between the first bytes of a body and the rest, which shows that it is streamed.
	mux.HandleFunc("/download/{name}/{count}", func(w http.ResponseWriter, r *http.Request) {
		say(w, "first\n")
		meetings.attend(r)
		say(w, "second\n")
	})
	mux.HandleFunc("/upload/{name}/{count}", func(w http.ResponseWriter, r *http.Request) {
		first, _ := io.CopyN(io.Discard, r.Body, 1)
		meetings.attend(r)
		rest, _ := io.Copy(io.Discard, r.Body)
		say(w, fmt.Sprint(first+rest))
	})
	return mux
}

func number(r *http.Request, name string) int {
	n, _ := strconv.Atoi(r.PathValue(name))
	return n
}

func say(w http.ResponseWriter, text string) {
	_, _ = io.WriteString(w, text)
	_ = http.NewResponseController(w).Flush()
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	headers := map[string]string{"host": r.Host}
	for name, values := range r.Header {
		headers[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header()["Set-Cookie"] = []string{"a=1", "b=2"}
	_ = json.NewEncoder(w).Encode(map[string]any{"method": r.Method, "url": r.RequestURI, "headers": headers, "body": string(body)})
}

func encoded(w http.ResponseWriter, r *http.Request) {
	var packer io.WriteCloser
	switch r.PathValue("coding") {
	case "br":
		packer = brotli.NewWriter(w)
	case "deflate":
		packer = zlib.NewWriter(w)
	default:
		packer = gzip.NewWriter(w)
	}
	w.Header().Set("Content-Encoding", r.PathValue("coding"))
	_, _ = io.WriteString(packer, strings.Repeat("packed ", 1000))
	_ = packer.Close()
}

type meetings struct {
	mu     sync.Mutex
	byName map[string]*meeting
}

type meeting struct {
	present int
	full    chan struct{}
}

// attend waits until the meeting is full. Its name is then free for another.
func (ms *meetings) attend(r *http.Request) {
	name := r.PathValue("name")
	ms.mu.Lock()
	if ms.byName == nil {
		ms.byName = map[string]*meeting{}
	}
	m := cmp.Or(ms.byName[name], &meeting{full: make(chan struct{})})
	ms.byName[name] = m
	if m.present++; m.present == number(r, "count") {
		close(m.full)
		delete(ms.byName, name)
	}
	ms.mu.Unlock()
	select {
	case <-m.full:
	case <-r.Context().Done():
	}
}
