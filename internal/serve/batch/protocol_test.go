package batch

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/internal/service"
)

// message is any line from the server.
type message struct {
	ID                                               any
	Event, Data, Name, Stdout, Stderr, Reason, Error string
	Code                                             ijfw.Code
	Value                                            *string
	Call, HostCalls                                  int
	Args                                             []json.RawMessage
	Closed, RolledBack                               bool
}

type client struct {
	t   *testing.T
	in  *io.PipeWriter
	out *bufio.Reader
}

func connect(t *testing.T, runner service.Runner, config Config) client {
	config.Base.Language, config.MaxSessions, config.SessionIdle = ijfw.JavaScript, 2, time.Hour
	in, toServer := io.Pipe()
	fromServer, out := io.Pipe()
	ctx, stop := context.WithCancel(context.Background())
	served := make(chan struct{})
	go func() {
		defer close(served)
		out.CloseWithError(Serve(ctx, runner, config, in, out))
	}()
	t.Cleanup(func() { stop(); fromServer.Close(); toServer.Close(); <-served })
	return client{t, toServer, bufio.NewReader(fromServer)}
}

func (c client) send(format string, args ...any) { fmt.Fprintf(c.in, format+"\n", args...) }

func (c client) next() (m message) {
	c.t.Helper()
	text, err := c.out.ReadBytes('\n')
	if err != nil || json.Unmarshal(text, &m) != nil {
		c.t.Fatalf("got %q, %v", text, err)
	}
	return m
}

func (c client) ask(line string) message {
	c.t.Helper()
	c.send("%s", line)
	return c.next()
}

func (c client) want(ok bool, m message) {
	c.t.Helper()
	if !ok {
		c.t.Errorf("got %+v", m)
	}
}

func TestAClientsToolsOverlap(t *testing.T) {
	c := connect(t, newRunner(t), Config{Jobs: 1})
	for language, script := range map[string]string{
		"python": "import asyncio, host\nprint(sum(await asyncio.gather(*(host.double(n) for n in range(10)))))",
		"js":     "console.log((await Promise.all([...Array(10).keys()].map((n) => host.double(n)))).reduce((a, b) => a + b))",
	} {
		c.send(`{"id":"a","language":%q,"script":%q,"tools":[{"name":"double","async":true}]}`, language, script)
		c.send(`{"id":"waits","script":"1"}`) // and the replies are read behind it
		var calls []message
		for range 10 {
			calls = append(calls, c.next())
		}
		for _, m := range calls {
			c.want(m.ID == "a" && m.Event == "call" && m.Name == "double", m)
			c.send(`{"result":%d,"reply":%d}`, 2*(m.Args[0][0]-'0'), m.Call)
			c.send(`{"reply":%d,"result":1000}`, m.Call)
		}
		m := c.next()
		c.want(m.Stdout == "90\n" && m.HostCalls == 10, m)
		m = c.next()
		c.want(m.ID == "waits", m)
	}
}

func TestABadReplyFailsOnlyItsCall(t *testing.T) {
	c := connect(t, newRunner(t), Config{Jobs: 1})
	const request = `{"tools":[{"name":"f"}],"script":"try { console.log(host.f()) } catch (e) { console.log(e.message) }"`
	for reply, want := range map[string]string{
		`"result":[1]`: "[ 1 ]", `"result":null,"error":null`: "null", `"error":"no"`: "host.f: no",
		`"error":{}`: "reply is not", `"result":1,"error":"no"`: "reply is not", `"results":1`: "reply is not", `"result":[`: "reply is not",
	} {
		call := c.ask(request + "}")
		c.want(call.Args != nil, call)
		m := c.ask(fmt.Sprintf(`{"reply":%d,%s}`, call.Call, reply))
		c.want(strings.Contains(m.Stdout, want), m)
	}
	c.ask(request + `,"timeoutMs":200}`)
	m := c.next()
	c.want(m.Reason == "timeout", m)
	for line, want := range map[string]string{
		`{"reply":"x"}`: "number of a call", `{"cancel":1,"id":2}`: "and no more", `{"closeSession":"a","script":"1"}`: "runs nothing",
		`{"script":"1","tools":[{"name":"a"},{"name":"a"}]}`: "twice", `{"script":"1","tools":[{"name":"a b"}]}`: "cannot name",
		`{"script":"1","tools":[{"nam":"a"}]}`: "must hold objects", `{"script":"1","tools":[{"name":"a","waitMs":1}]}`: "--max-tool-wait",
	} {
		m := c.ask(line)
		c.want(m.Code == ijfw.ErrBadRequest && strings.Contains(m.Error, want), m)
	}
	c.ask(request + "}")
	c.in.Close()
	m = c.next()
	c.want(strings.Contains(m.Stdout, "closed its input"), m)

	c = connect(t, newRunner(t), Config{Jobs: 1, Config: service.Config{MaxToolWait: time.Second}})
	m = c.ask(`{"script":"1","tools":[{"name":"a","waitMs":1000}]}`)
	c.want(m.Reason == "exited", m)
}

func TestOutputIsStreamedInWholeCharacters(t *testing.T) {
	c := connect(t, newRunner(t), Config{Jobs: 1})
	m := c.ask(`{"id":1,"stream":true,"script":"console.error('ready'); setInterval(() => {}, 1000)"}`)
	c.want(m.Event == "stderr" && m.Data == "ready\n", m)
	m = c.ask(`{"cancel":1}`)
	c.want(m.Reason == "canceled" && m.Stderr == "ready\n", m)

	streamed := ""
	for m = c.ask(`{"stream":true,"script":"process.stdout.write('€'.repeat(1e5)); process.stdout.write(Buffer.of(0xe2))"}`); m.Event != ""; m = c.next() {
		streamed += m.Data
	}
	if streamed != strings.Repeat("€", 1e5)+"\ufffd" || streamed != m.Stdout {
		t.Errorf("%d bytes were streamed, and the answer has %d", len(streamed), len(m.Stdout))
	}
}

func TestSessionsKeepOrderAndTheirGrants(t *testing.T) {
	c := connect(t, newRunner(t), Config{Jobs: 2})
	c.send(`{"id":0,"session":"a","fuel":1e9,"tools":[{"name":"go"}],"script":"globalThis.n = 0; host.go()"}`)
	call := c.next()
	for i := 1; i <= 3; i++ {
		c.send(`{"id":%d,"session":"a","script":"++n"}`, i)
	}
	m := c.ask(`{"id":"other","script":"1"}`) // which those hold back from no job
	c.want(m.ID == "other", m)
	m = c.ask(`{"cancel":2}`)
	c.want(m.ID == 2.0 && m.Reason == "canceled" && m.RolledBack, m)
	c.send(`{"reply":%d,"result":"went"}`, call.Call)
	for _, want := range []string{"'went'", "1", "2"} {
		m = c.next()
		c.want(m.Value != nil && *m.Value == want, m)
	}
	m = c.ask(`{"id":"again","session":"a","script":"host.go()"}`)
	c.want(m.Event == "call" && m.ID == "again", m)
	c.ask(fmt.Sprintf(`{"reply":%d}`, m.Call))
	for fields, want := range map[string]string{
		`"fuel":1e9,"timeoutMs":9000,"language":"node"`: "", `"fuel":5`: "keeps the grants", `"hide":["a"]`: "keeps the grants",
		`"language":"python"`: "runs js, not python", `"stdin":"x"`: "no args or stdin", `"engine":"goja"`: "has no sessions",
	} {
		m = c.ask(`{"session":"a","script":"n",` + fields + `}`)
		c.want(strings.Contains(m.Error, want) && (want != "" || *m.Value == "2"), m)
	}
	c.send(`{"session":"a","script":"n = 5"}`)
	c.send(`{"session":"b","forkFrom":"a"}`)
	c.send(`{"session":"b","script":"++n"}`)
	for _, want := range []string{"5", "", "6"} {
		m = c.next()
		c.want(m.Error == "" && (want == "" || *m.Value == want), m)
	}
	for fields, want := range map[string]string{
		`"session":"a"`: "", `"session":"b","forkFrom":"a"`: "needs a new name", `"forkFrom":"a"`: "another name", `"session":"a","forkFrom":"x"`: "not open",
	} {
		m = c.ask(`{"script":"n",` + fields + `}`)
		c.want(strings.Contains(m.Error, want) && (want != "" || *m.Value == "5"), m)
	}
	m = c.ask(`{"session":"c","script":"1"}`)
	c.want(m.Code == ijfw.ErrTooManySessions, m)
	for range 2 {
		m = c.ask(`{"id":9,"closeSession":"a"}`)
		c.want(m.Closed && m.ID == 9.0, m)
	}
	m = c.ask(`{"session":"a","language":"python","script":"'n' in dir()"}`)
	c.want(*m.Value == "False", m)
}

func TestAReplyIsReachedBehindAFullQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		caller := runnerFunc(func(ctx context.Context, req ijfw.Request) (ijfw.Result, error) {
			if tool, ok := req.Tools["f"]; ok {
				time.Sleep(time.Second)
				_, _ = tool.Call(ctx, nil)
			}
			return ijfw.Result{Reason: ijfw.ReasonExited}, nil
		})
		c := connect(t, caller, Config{Jobs: 1})
		c.send(`{"script":"1","tools":[{"name":"f"}]}`)
		synctest.Wait()
		go func() {
			for range maxWaiting + 5 {
				c.send(`{"script":"1"}`)
			}
			c.send(`{"reply":1}`)
		}()
		count := map[string]int{}
		for range maxWaiting + 7 {
			m := c.next()
			count[m.Event+m.Reason+string(m.Code)]++
		}
		if count["call"] != 1 || count["exited"] != maxWaiting+1 || count[string(ijfw.ErrBadRequest)] != 5 {
			t.Errorf("got %v", count)
		}
	})
}

func TestAStalledClientHoldsAScriptOnlyUntilItsDeadline(t *testing.T) {
	ended, runner := make(chan ijfw.Reason, 1), newRunner(t)
	c := connect(t, runnerFunc(func(ctx context.Context, req ijfw.Request) (ijfw.Result, error) {
		res, err := runner.Run(ctx, req)
		ended <- res.Reason
		return res, err
	}), Config{Jobs: 1})
	c.send(`{"stream":true,"timeoutMs":200,"script":"for (;;) console.log('x'.repeat(1e5))"}`)
	if reason := <-ended; reason != ijfw.ReasonTimeout {
		t.Errorf("it ended as %s", reason)
	}
	m := c.next()
	for m.Event != "" {
		m = c.next()
	}
	m = c.ask(`{"id":"next","script":"1"}`)
	c.want(m.ID == "next", m)
}
