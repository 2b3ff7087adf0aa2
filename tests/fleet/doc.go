// Package fleet tests workers and gateways against a real nats-server, which each test starts
// on loopback. They are skipped unless one is on PATH. .ci/run shows how to install it.
package fleet
