// Package fleet spreads jobs over machines, through NATS JetStream. A [Gateway] stands in
// for a service, and hands each job to whichever [Worker] has room for it.
//
// The queue only carries a job to a worker (message.go). That worker then opens a link to
// the gateway (link.go), and runs nothing until the gateway agrees. So a job that is in
// the queue twice, or whose caller has left, is harmless, and the gateway alone decides
// whether one runs again. A session's later jobs go straight to its worker (sessions.go).
package fleet

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/ijfw/ijfw-wasm/policy"
)

// What a fleet may keep in NATS, and for how long.
const (
	maxQueued      = 100_000
	maxQueueBytes  = 256 * policy.MiB
	maxObjectBytes = 1 * policy.GiB
	maxPlaceBytes  = 64 * policy.MiB

	// MaxWait is the longest that a job can be in the queue.
	MaxWait   = 10 * time.Minute
	objectTTL = MaxWait + 5*time.Minute

	// MaxSessionIdle is the longest that a worker may keep an unused session. The record
	// of its place outlasts that, so that the next call can be told.
	MaxSessionIdle = 12 * time.Hour
	placeTTL       = 2 * MaxSessionIdle
)

const (
	maxDeliveries = 32 // of one message, most of them to workers that pass it on
	maxWorkers    = 10_000

	startupWait = 5 * time.Second // for a NATS that is starting at the same time
	apiWait     = 2 * time.Second // for one answer from NATS
	retryPause  = 100 * time.Millisecond

	// One operation may fail so often, or for so long beyond one try, while there is a connection.
	maxFailures = 50
	maxFailing  = 30 * time.Second
)

// Config says where a fleet is.
type Config struct {
	// URL lists the servers, with commas between them. It may hold a password or a token.
	URL string

	// Name sets the fleet apart from others on the same servers.
	Name string

	// Replicas is for what the fleet has yet to create. What exists is never changed, so
	// an operator can change its limits.
	Replicas int

	// Options give the credentials.
	Options []nats.Option

	// Log is told what happens to the connection.
	Log func(format string, args ...any)
}

// conn is a gateway's or a worker's connection.
type conn struct {
	Config
	id      string // of this process
	nats    *nats.Conn
	js      jetstream.JetStream
	queue   jetstream.Stream
	workers jetstream.Consumer
	objects jetstream.ObjectStore
	places  jetstream.KeyValue

	mu       sync.Mutex
	links    map[string]*link
	spell    context.Context // lasts until the connection next drops
	endSpell func()
	repaired time.Time
}

func dial(ctx context.Context, config Config, role string) (_ *conn, err error) {
	if !isToken(config.Name) || len(config.Name) > 32 {
		return nil, fmt.Errorf("the fleet's name %.80q must be 1 to 32 letters, digits, hyphens and underscores", config.Name)
	}
	servers, err := addresses(config.URL)
	if err != nil {
		return nil, err
	}
	c := &conn{Config: config, id: rand.Text(), links: map[string]*link{}}
	c.spell, c.endSpell = context.WithCancel(context.Background())
	if err := c.connect(ctx, role); err != nil {
		// Not wrapped: a server that refuses a certificate may break the pipe, which the command would take for its stdout's.
		return nil, fmt.Errorf("cannot connect to NATS at %s: %s", servers, err.Error())
	}
	if err := c.open(ctx); err != nil {
		c.nats.Close()
		if errors.Is(err, nats.ErrNoResponders) || errors.Is(err, jetstream.ErrJetStreamNotEnabled) || errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount) {
			err = errors.New("it has no JetStream for this account: start nats-server with -js")
		}
		return nil, fmt.Errorf("cannot set up the fleet %q on NATS at %s: %s", c.Name, servers, err.Error())
	}
	return c, nil
}

// addresses returns the servers without their credentials. It also keeps a malformed URL
// from the client, whose error would quote it.
func addresses(urls string) (string, error) {
	var hosts []string
	for text := range strings.SplitSeq(urls, ",") {
		text = strings.TrimSpace(text)
		if !strings.Contains(text, "://") && !strings.Contains(text, "@") { // which could be the end of a password with a comma
			text = "nats://" + text
		}
		u, err := url.Parse(text)
		if err != nil || u.Hostname() == "" || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
			return "", errors.New("the NATS URL is malformed: write nats://HOST:PORT, and percent-encode any password in it")
		}
		if u.Scheme != "nats" && u.Scheme != "tls" && u.Scheme != "ws" && u.Scheme != "wss" {
			return "", errors.New("the NATS URL must start with nats://, tls://, ws:// or wss://")
		}
		hosts = append(hosts, u.Host)
	}
	return strings.Join(hosts, ", "), nil
}

func (c *conn) connect(ctx context.Context, role string) (err error) {
	options := append([]nats.Option{
		nats.Name("ijfw-wasm " + role + " " + c.id),
		nats.Timeout(startupWait), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(2 * retryPause), nats.ReconnectJitter(retryPause, retryPause),
		nats.ReconnectBufSize(-1), // whoever sends also repeats
		nats.PingInterval(5 * time.Second), nats.MaxPingsOutstanding(3),
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			c.Log("lost the connection to NATS (%v); trying again", err)
			c.mu.Lock()
			defer c.mu.Unlock()
			c.endSpell()
			c.spell, c.endSpell = context.WithCancel(context.Background())
		}),
		nats.ReconnectHandler(func(nc *nats.Conn) { c.Log("connected to NATS again, at %s", nc.ConnectedAddr()) }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { c.Log("%v", err) }),
	}, c.Options...)
	for began := time.Now(); ; {
		c.nats, err = nats.Connect(c.URL, options...)
		op, _ := errors.AsType[*net.OpError](err)
		absent := errors.Is(err, nats.ErrNoServers) || op != nil && op.Op == "dial"
		if !absent || time.Since(began) > startupWait || !sleep(ctx, retryPause) {
			return err
		}
	}
}

func (c *conn) open(ctx context.Context) (err error) {
	if c.js, err = jetstream.New(c.nats); err != nil {
		return err
	}
	// A cluster that is electing its leaders says so, or nothing.
	for began := time.Now(); ; {
		c.queue, c.workers, c.objects, c.places, err = c.provide(ctx)
		api, _ := errors.AsType[*jetstream.APIError](err)
		passing := errors.Is(err, context.DeadlineExceeded) || api != nil && (api.ErrorCode == errClusterUnavailable || api.ErrorCode == errNoPeers)
		if !passing || time.Since(began) > 4*startupWait || !sleep(ctx, retryPause) {
			break
		}
	}
	if err == nil {
		_, err = c.nats.Subscribe(c.subject("link", c.id, "*"), c.dispatch)
	}
	return err
}

// The server's codes that the client has no name for.
const (
	errNoPeers            jetstream.ErrorCode = 10005
	errClusterUnavailable jetstream.ErrorCode = 10008
	errNoResources        jetstream.ErrorCode = 10023
	errAccountFull        jetstream.ErrorCode = 10002
	errStoreFailed        jetstream.ErrorCode = 10077 // as when a stream is at its limit
)

// provide finds what the fleet keeps in NATS, and creates what is missing.
func (c *conn) provide(ctx context.Context) (queue jetstream.Stream, workers jetstream.Consumer, objects jetstream.ObjectStore, places jetstream.KeyValue, err error) {
	name := "ijfw-" + c.Name
	if queue, err = c.js.Stream(ctx, name+"-queue"); errors.Is(err, jetstream.ErrStreamNotFound) {
		queue, err = c.js.CreateStream(ctx, jetstream.StreamConfig{
			Name: name + "-queue", Subjects: []string{c.subject("queue")}, Replicas: c.Replicas,
			Retention: jetstream.WorkQueuePolicy, Discard: jetstream.DiscardNew, MaxMsgs: maxQueued, MaxBytes: maxQueueBytes, MaxAge: MaxWait,
		})
	}
	if err != nil {
		return
	}
	if workers, err = queue.Consumer(ctx, "workers"); errors.Is(err, jetstream.ErrConsumerNotFound) {
		workers, err = queue.CreateConsumer(ctx, jetstream.ConsumerConfig{
			Durable: "workers", AckPolicy: jetstream.AckExplicitPolicy, AckWait: apiWait,
			MaxDeliver: maxDeliveries, MaxAckPending: maxQueued, MaxWaiting: maxWorkers,
		})
	}
	if err != nil {
		return
	}
	if objects, err = c.js.ObjectStore(ctx, name+"-objects"); errors.Is(err, jetstream.ErrBucketNotFound) {
		objects, err = c.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: name + "-objects", Replicas: c.Replicas, MaxBytes: maxObjectBytes, TTL: objectTTL})
	}
	if err != nil {
		return
	}
	if places, err = c.js.KeyValue(ctx, name+"-sessions"); errors.Is(err, jetstream.ErrBucketNotFound) {
		places, err = c.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: name + "-sessions", Replicas: c.Replicas, MaxBytes: maxPlaceBytes, TTL: placeTTL})
	}
	return
}

// repair is for a NATS that came back without its store. The handles are only names, and stay good.
func (c *conn) repair(ctx context.Context) {
	c.mu.Lock()
	due := time.Since(c.repaired) > time.Second
	if due {
		c.repaired = time.Now()
	}
	c.mu.Unlock()
	if due {
		ctx, cancel := c.whileConnected(ctx, apiWait)
		defer cancel()
		_, _, _, _, _ = c.provide(ctx) // the operation that failed reports what lasts
	}
}

func (c *conn) subject(tokens ...string) string {
	return "ijfw." + c.Name + "." + strings.Join(tokens, ".")
}

// dropped returns a context that ends when the connection next drops.
func (c *conn) dropped() context.Context {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.spell
}

// whileConnected returns a context that also ends with the connection, since no answer comes after that.
func (c *conn) whileConnected(ctx context.Context, limit time.Duration) (context.Context, func()) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	stop := context.AfterFunc(c.dropped(), cancel)
	return ctx, func() { stop(); cancel() }
}

var (
	errOffline = errors.New("there is no connection to NATS")
	errFull    = errors.New("NATS has no room for it")
)

// retry calls try until it succeeds, with the given time for each call. It waits out a
// lost connection for as long as ctx lasts.
func (c *conn) retry(ctx context.Context, limit time.Duration, try func(context.Context) error) error {
	for failures, failing, err := 0, time.Duration(0), errOffline; ; {
		if c.nats.IsConnected() {
			began := time.Now()
			once, cancel := c.whileConnected(ctx, limit)
			err = try(once)
			cancel()
			if api, ok := errors.AsType[*jetstream.APIError](err); ok &&
				(api.ErrorCode == errStoreFailed || api.ErrorCode == errNoResources || api.ErrorCode == errAccountFull) {
				return fmt.Errorf("%w (%s)", errFull, api.Description)
			}
			if failures, failing = failures+1, failing+time.Since(began); err == nil || failures == maxFailures || failing > limit+maxFailing {
				return err
			}
			c.repair(ctx)
		}
		if !sleep(ctx, retryPause) || c.nats.IsClosed() {
			return cmp.Or(c.offline(), err)
		}
	}
}

func (c *conn) offline() error {
	if c.nats.IsConnected() {
		return nil
	}
	return errOffline
}

// close sends what is still buffered.
func (c *conn) close() {
	_ = c.nats.FlushTimeout(apiWait)
	c.nats.Close()
}

// sleep reports whether ctx outlasted it.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// isToken reports whether text can stand between the dots of a subject, and in a stream's name.
func isToken(text string) bool {
	return text != "" && strings.Trim(text, "-_0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz") == ""
}
