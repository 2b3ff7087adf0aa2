package observe

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"
)

type tracing struct {
	tracer   trace.Tracer
	shutDown func(context.Context) error
}

// newTracing exports spans only if a variable names an endpoint or the exporter. The SDK reads the rest.
func newTracing(ctx context.Context, version string) (tracing, error) {
	setting := func(name string) string { return strings.ToLower(strings.TrimSpace(os.Getenv("OTEL_" + name))) }
	exporter := setting("TRACES_EXPORTER")
	protocol := cmp.Or(setting("EXPORTER_OTLP_TRACES_PROTOCOL"), setting("EXPORTER_OTLP_PROTOCOL"), "http/protobuf")
	switch {
	case setting("SDK_DISABLED") == "true", exporter == "none",
		cmp.Or(exporter, setting("EXPORTER_OTLP_TRACES_ENDPOINT"), setting("EXPORTER_OTLP_ENDPOINT")) == "":
		return tracing{noop.Tracer{}, func(context.Context) error { return nil }}, nil
	case exporter != "" && exporter != "otlp":
		return tracing{}, fmt.Errorf("OTEL_TRACES_EXPORTER is %q: choose otlp or none", exporter)
	case protocol != "http/protobuf" && protocol != "http/json":
		return tracing{}, fmt.Errorf("traces cannot be sent by %q: set OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf or http/json", protocol)
	}
	sender, err := otlptracehttp.New(ctx)
	if err != nil {
		return tracing{}, fmt.Errorf("cannot send traces: %w", err)
	}
	named := resource.WithAttributes(attribute.String("service.name", "ijfw-wasm"), attribute.String("service.version", version))
	origin, err := resource.New(ctx, named, resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		return tracing{}, fmt.Errorf("cannot use OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	provider := sdk.NewTracerProvider(sdk.WithBatcher(sender), sdk.WithResource(origin))
	return tracing{provider.Tracer("github.com/ijfw/ijfw-wasm"), provider.Shutdown}, nil
}

// Extract returns a context that continues the W3C trace in header, if there is one.
func Extract(ctx context.Context, header http.Header) context.Context {
	return propagation.TraceContext{}.Extract(ctx, propagation.HeaderCarrier(header))
}

// Inject is the reverse of [Extract].
func Inject(ctx context.Context, header http.Header) {
	propagation.TraceContext{}.Inject(ctx, propagation.HeaderCarrier(header))
}
