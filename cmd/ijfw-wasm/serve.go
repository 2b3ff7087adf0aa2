package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/advice"
	"github.com/ijfw/ijfw-wasm/internal/serve/httpserver"
	"github.com/ijfw/ijfw-wasm/internal/service"
)

const (
	tokenVariable = "IJFW_TOKEN"

	// gatewayJobs is how many requests a gateway keeps with a fleet, whose size it does not know.
	gatewayJobs = 256
)

type serveCommand struct {
	serverFlags
	serviceFlags
	gatewayFlags
	replyFlags
	listen, tenants       string
	certFile, keyFile     string
	origins               []string
	connections, maxQueue int
}

func newServeCommand() *cobra.Command {
	var c serveCommand
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run scripts for callers on HTTP, a WebSocket or MCP",
		Long: `Serve POST /v1/run, the two-way protocol at /v1/connect, and MCP at /mcp:

  curl -H "Authorization: Bearer $IJFW_TOKEN" http://127.0.0.1:8377/v1/run \
    -d '{"language": "python", "script": "print(6 * 7)"}'

The token is IJFW_TOKEN. With neither that nor --tenants, one is made and printed.
These flags are the most that a request may ask for. With --nats, the workers of a fleet run the
scripts, under their own flags. SIGTERM lets the runs in hand finish.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context()) },
	}
	set := cmd.Flags()
	set.SortFlags = false
	set.StringVar(&c.listen, "listen", "127.0.0.1:8377", "`ADDRESS` to listen on; port 0 takes a free one")
	set.StringVar(&c.tenants, "tenants", "", "`FILE` that gives each tenant a token, a policy and its shares")
	set.StringVar(&c.certFile, "tls-cert", "", "serve HTTPS with the certificate chain in this PEM `FILE`")
	set.StringVar(&c.keyFile, "tls-key", "", "PEM `FILE` with that certificate's key")
	set.StringArrayVar(&c.origins, "allow-origin", nil, "let the web pages of `ORIGIN` call, such as https://app.example.com; repeatable")
	set.IntVar(&c.connections, "max-connections", 4096, "serve `N` connections at once")
	set.IntVar(&c.maxQueue, "max-queue", 1024, "let `N` requests of each tenant wait their turn")
	c.serverFlags.register(cmd, fmt.Sprintf("(default: four for each processor and at least 16); %d with --nats", gatewayJobs))
	c.serviceFlags.register(cmd, &c.runnerFlags)
	c.replyFlags.register(cmd)
	c.gatewayFlags.register(cmd)
	for _, flag := range []string{"listen", "allow-origin", "max-connections", "max-queue"} {
		completeValues(cmd, flag)
	}
	return cmd
}

func (c *serveCommand) run(ctx context.Context) error {
	usesFleet, err := c.usesFleet()
	if err != nil {
		return err
	}
	config, err := c.config()
	if err != nil {
		return err
	}
	prepare, usualJobs := c.runHere, max(16, 4*runtime.GOMAXPROCS(0))
	if usesFleet {
		prepare, usualJobs = c.runOnFleet, gatewayJobs
	}
	if c.jobs, err = c.jobCount(usualJobs); err != nil {
		return err
	}
	made, err := c.findCallers(&config)
	if err != nil {
		return err
	}
	observer, closeObserver, err := c.observer(ctx)
	if err != nil {
		return err
	}
	defer closeObserver()
	config.Observer = observer
	stop, err := prepare(ctx, &config)
	if err != nil {
		return err
	}
	defer stop()

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.listen)
	if err != nil {
		return withHint(err, "choose another address with --listen HOST:PORT")
	}
	scheme := "https"
	if config.TLS == nil {
		if scheme = "http"; !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
			printWarnings([]string{"tokens and scripts cross the network unencrypted: pass --tls-cert and --tls-key, or put a proxy with TLS in front"})
		}
	}
	if made {
		say("the token is %s", config.Callers[0].Token)
	}
	say("listening on %s://%s", scheme, listener.Addr())
	return httpserver.Serve(ctx, listener, config)
}

// config reads the flags that concern only HTTP.
func (c *serveCommand) config() (config httpserver.Config, err error) {
	const most = 1 << 20
	if c.connections < 1 || c.connections > most || c.maxQueue < 0 || c.maxQueue > most {
		return config, fmt.Errorf("--max-connections goes from 1 and --max-queue from 0, both up to %d", most)
	}
	config.MaxQueue = c.maxQueue
	config.MaxConnections, config.Descriptors = httpserver.Fit(c.connections, service.ClientDescriptors())
	if config.MaxConnections < c.connections {
		printWarnings([]string{fmt.Sprintf("the limit on open files leaves room for %d connections: raise it, or lower --max-connections", config.MaxConnections)})
	}
	if config.Drain, err = c.drainTime(); err != nil {
		return config, err
	}
	for _, origin := range c.origins {
		u, err := url.Parse(origin)
		if err != nil || u.Scheme == "" || u.Host == "" || u.Path != "" && u.Path != "/" {
			return config, fmt.Errorf("--allow-origin %q is not an origin: write a scheme and a host, such as https://app.example.com", origin)
		}
		config.Origins = append(config.Origins, u.Scheme+"://"+u.Host)
	}
	if (c.certFile == "") != (c.keyFile == "") {
		return config, errors.New("--tls-cert and --tls-key go together: give both, even if they name one file")
	} else if c.certFile != "" {
		pair, err := tls.LoadX509KeyPair(c.certFile, c.keyFile)
		if err != nil {
			return config, fmt.Errorf("cannot use --tls-cert and --tls-key: %w", err)
		}
		config.TLS = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
	}
	config.MCP.Version, config.MCP.PlainReplies = version(), c.plainReplies
	config.MCP.MaxText, err = c.textLimit()
	return config, err
}

// findCallers also makes --jobs and --max-sessions the sums of the tenants' shares. It reports whether it made a token.
func (c *serveCommand) findCallers(config *httpserver.Config) (made bool, err error) {
	token, given := os.LookupEnv(tokenVariable)
	if given {
		if token, err = httpserver.CleanToken(token); err != nil {
			return false, fmt.Errorf("%s %w", tokenVariable, err)
		}
	}
	if !c.set.Changed("tenants") {
		if !given {
			token = rand.Text()
		}
		config.Callers = []httpserver.Caller{{Token: token, MaxRuns: c.jobs}}
		return !given, nil
	}
	if config.Callers, err = httpserver.ReadTenants(c.tenants); err != nil {
		return false, fmt.Errorf("cannot use --tenants %q: %w", c.tenants, err)
	}
	if config.MetricsToken = token; slices.ContainsFunc(config.Callers, func(c httpserver.Caller) bool { return c.Token == token }) {
		return false, fmt.Errorf("%s reads the metrics of all tenants, and is a tenant's token too: give it another value, or none", tokenVariable)
	}
	c.jobs, c.maxSessions, err = httpserver.Share(config.Callers,
		httpserver.Total{Flag: "--jobs", Count: c.jobs, Fixed: c.set.Changed("jobs")},
		httpserver.Total{Flag: "--max-sessions", Count: c.maxSessions, Fixed: c.set.Changed("max-sessions")})
	return false, err
}

// runHere has this process run the scripts.
func (c *serveCommand) runHere(ctx context.Context, config *httpserver.Config) (stop func(), err error) {
	core, err := c.serviceConfig()
	if err != nil {
		return nil, err
	}
	p := &core.Base.Policy
	if err := cmp.Or(keepFromScripts(p, "tenants", c.tenants), keepFromScripts(p, "tls-key", c.keyFile), keepFromScripts(p, "audit", c.auditFile)); err != nil {
		return nil, err
	}
	runner, err := c.newRunner(ijfw.WithMaxConcurrent(c.jobs), ijfw.WithMaxSessions(core.MaxSessions), ijfw.WithSessionIdle(core.SessionIdle),
		ijfw.WithObserver(config.Observer.Audit))
	if err != nil {
		return nil, err
	}
	stop = func() { _ = runner.Close() }
	shares := make([]service.Share, len(config.Callers))
	for i, caller := range config.Callers {
		shares[i] = service.Share{Tenant: caller.Tenant, Runs: caller.MaxRuns}
	}
	memory, _ := c.budget() // checked for the runner
	local, err := service.New(runner, core)
	if err == nil {
		err = cmp.Or(local.Refusal, local.Divide(shares, memory, config.Descriptors))
	}
	if err != nil {
		stop()
		return nil, advice.From(ctx).Error(err)
	}
	warmed := make(chan struct{})
	var cold error
	go func() {
		defer close(warmed)
		if local.Engines.Usual().Reach != engine.ReachFiles {
			return
		}
		if cold = runner.Warm(ctx); cold != nil && ctx.Err() == nil {
			printWarnings([]string{cold.Error()})
		}
	}()
	config.Doer = local
	config.Terms = func(_ context.Context, t *service.Tenant) (service.Terms, error) { return local.Describe(t) }
	config.Ready = func(context.Context) error {
		select {
		case <-warmed:
			return cold
		default:
			return errors.New("the interpreters are being prepared")
		}
	}
	return stop, nil
}

// runOnFleet has the workers of a fleet run the scripts.
func (c *serveCommand) runOnFleet(ctx context.Context, config *httpserver.Config) (stop func(), err error) {
	for _, caller := range config.Callers {
		if t := caller.Tenant; t != nil && t.MemoryBytes > 0 {
			return nil, fmt.Errorf("the tenant %q has a share of memory, which cannot be enforced across a fleet: put memoryBytes in its policy, to limit each of its maxRuns", t.Name)
		}
	}
	language, err := c.language()
	if err != nil {
		return nil, err
	}
	gateway, err := c.dial(ctx, language)
	if err != nil {
		return nil, err
	}
	config.Doer, config.Terms, config.Ready = gateway, gateway.Terms, gateway.Ready
	return gateway.Close, nil
}
