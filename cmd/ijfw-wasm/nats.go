package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/internal/serve/fleet"
	"github.com/ijfw/ijfw-wasm/internal/size"
)

// natsFlags say how to reach a fleet.
type natsFlags struct {
	natsSet                    *pflag.FlagSet
	url, fleetName             string
	creds, nkey, ca, cert, key string
	replicas                   int
}

func (f *natsFlags) register(cmd *cobra.Command, purpose string) {
	set := cmd.Flags()
	f.natsSet = set
	set.StringVar(&f.url, "nats", "", purpose+"; $NATS_USER and $NATS_PASSWORD, or $NATS_TOKEN, log in")
	set.StringVar(&f.fleetName, "nats-fleet", "default", "`NAME` of the fleet, where several share a NATS")
	set.StringVar(&f.creds, "nats-creds", "", "log in to NATS with the credentials in `FILE`")
	set.StringVar(&f.nkey, "nats-nkey", "", "log in to NATS with the nkey seed in `FILE`")
	set.StringVar(&f.ca, "nats-ca", "", "use TLS, and trust the certificates in `FILE`")
	set.StringVar(&f.cert, "nats-cert", "", "show NATS the client certificate in `FILE`")
	set.StringVar(&f.key, "nats-key", "", "`FILE` with the key of --nats-cert")
	set.IntVar(&f.replicas, "nats-replicas", 1, "keep `N` copies of the fleet's streams, if this process creates them")
	for _, flag := range []string{"nats", "nats-fleet", "nats-replicas"} {
		completeValues(cmd, flag)
	}
}

func (f *natsFlags) fleetConfig() (config fleet.Config, err error) {
	config = fleet.Config{URL: f.url, Name: f.fleetName, Replicas: f.replicas, Log: say}
	user, password, token := os.Getenv("NATS_USER"), os.Getenv("NATS_PASSWORD"), strings.TrimSpace(os.Getenv("NATS_TOKEN"))
	switch {
	case strings.TrimSpace(f.url) == "":
		return config, errors.New("--nats has no URL: give one such as nats://127.0.0.1:4222")
	case f.replicas < 1 || f.replicas > 5:
		return config, fmt.Errorf("--nats-replicas %d is out of range: give a number from 1 to 5", f.replicas)
	case (f.cert == "") != (f.key == ""):
		return config, errors.New("--nats-cert and --nats-key go together: give both")
	case f.creds != "" && f.nkey != "":
		return config, errors.New("--nats-creds and --nats-nkey are two ways to log in: leave one out")
	case password != "" && user == "":
		return config, errors.New("NATS_PASSWORD is set without NATS_USER: set both")
	}
	for _, flag := range []string{"nats-creds", "nats-nkey", "nats-ca", "nats-cert", "nats-key"} {
		if given := f.natsSet.Lookup(flag); given.Changed {
			if _, err := os.Stat(given.Value.String()); err != nil { // not quoted, since it may be the secret itself
				return config, fmt.Errorf("--%s must name a file: %w", flag, errors.Unwrap(err))
			}
		}
	}
	add := func(when bool, option nats.Option) {
		if when {
			config.Options = append(config.Options, option)
		}
	}
	add(user != "", nats.UserInfo(user, password))
	add(token != "", nats.Token(token))
	add(f.creds != "", nats.UserCredentials(f.creds))
	add(f.ca != "", nats.RootCAs(f.ca))
	add(f.cert != "", nats.ClientCert(f.cert, f.key))
	if f.nkey != "" {
		option, err := nats.NkeyOptionFromSeed(f.nkey)
		if err != nil {
			return config, fmt.Errorf("cannot use --nats-nkey %q: %w", f.nkey, err)
		}
		add(true, option)
	}
	return config, nil
}

// gatewayFlags are those of a command that can hand its scripts to a fleet.
type gatewayFlags struct {
	natsFlags
	wait, silence string
}

func (f *gatewayFlags) register(cmd *cobra.Command) {
	f.natsFlags.register(cmd, "run the scripts on the workers of the NATS at `URL`")
	cmd.Flags().StringVar(&f.wait, "nats-wait", "30s", "refuse a request that no worker has taken within `TIME`")
	cmd.Flags().StringVar(&f.silence, "nats-silence", "5s", "take a worker for dead after `TIME` without a sign of it")
	completeValues(cmd, "nats-wait", "5s", "30s", "5m")
	completeValues(cmd, "nats-silence", "2s", "5s", "30s")
}

// usesFleet reports whether --nats was given. With it, the flags that say how scripts run
// are refused, as are those in local. Without it, the flags that need it are.
func (f *gatewayFlags) usesFleet(local ...string) (uses bool, err error) {
	var runner runnerFlags
	var workers cobra.Command
	runner.register(&workers)
	runner.registerBudget(&workers)
	new(sessionFlags).register(&workers)

	uses = f.natsSet.Changed("nats")
	f.natsSet.Visit(func(flag *pflag.Flag) {
		switch {
		case !uses && strings.HasPrefix(flag.Name, "nats-"):
			err = fmt.Errorf("--%s is for a fleet: add --nats URL, or leave it out", flag.Name)
		case uses && (workers.Flags().Lookup(flag.Name) != nil || flag.Name == "max-tool-wait"):
			err = fmt.Errorf("--%s cannot be enforced with --nats, as the workers run the scripts: give it to 'ijfw-wasm worker'", flag.Name)
		case uses && slices.Contains(local, flag.Name):
			err = fmt.Errorf("--%s cannot be used with --nats: leave it out", flag.Name)
		}
	})
	return uses, err
}

// dial connects to the fleet. The language is for requests that name none, and may be empty.
func (f *gatewayFlags) dial(ctx context.Context, language ijfw.Language) (_ *fleet.Gateway, err error) {
	config := fleet.GatewayConfig{Language: language}
	if config.Config, err = f.fleetConfig(); err != nil {
		return nil, err
	}
	if config.Wait, err = timeWithin("nats-wait", f.wait, time.Millisecond, fleet.MaxWait); err != nil {
		return nil, err
	}
	if config.Silence, err = timeWithin("nats-silence", f.silence, fleet.MinSilence, fleet.MaxSilence); err != nil {
		return nil, err
	}
	return fleet.DialGateway(ctx, config)
}

func timeWithin(flag, text string, least, most time.Duration) (time.Duration, error) {
	nanoseconds, err := parseTimeout(text)
	if err != nil {
		return 0, fmt.Errorf("--%s %q %w", flag, text, err)
	}
	if t := time.Duration(nanoseconds); t >= least && t <= most {
		return t, nil
	}
	return 0, fmt.Errorf("--%s %q is out of range: give a time from %s to %s", flag, text, size.Time(least), size.Time(most))
}
