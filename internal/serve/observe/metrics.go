package observe

import (
	"net/http"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	model "github.com/prometheus/client_model/go"

	ijfw "github.com/ijfw/ijfw-wasm"
)

const tenantLabel = "tenant"

type metrics struct {
	registry *prometheus.Registry

	runs, refusals, fuel     *prometheus.CounterVec
	duration, queued, memory *prometheus.HistogramVec
	active, connections      *prometheus.GaugeVec
	lostLines                prometheus.Counter
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with, byTenant := promauto.With(registry), []string{tenantLabel}
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, append(labels, tenantLabel))
	}
	histogram := func(name, help string, least float64, buckets int) *prometheus.HistogramVec {
		return with.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: prometheus.ExponentialBuckets(least, 4, buckets)}, byTenant)
	}
	return &metrics{
		registry: registry,
		runs:     counter("ijfw_runs_total", "Scripts that ran, by why they ended.", "reason"),
		refusals: counter("ijfw_refusals_total", "Requests that were not run, by their code.", "code"),
		fuel:     counter("ijfw_fuel_total", "Fuel that scripts used."),
		duration: histogram("ijfw_run_duration_seconds", "How long scripts ran.", 0.001, 10),
		queued:   histogram("ijfw_run_queued_seconds", "How long scripts waited for room.", 0.001, 10),
		memory:   histogram("ijfw_run_peak_memory_bytes", "The most memory that each script held.", 4<<20, 6),

		active:      with.NewGaugeVec(prometheus.GaugeOpts{Name: "ijfw_runs_active", Help: "Scripts that are running or waiting."}, byTenant),
		connections: with.NewGaugeVec(prometheus.GaugeOpts{Name: "ijfw_connections", Help: "WebSockets, and HTTP requests in progress."}, byTenant),
		lostLines:   with.NewCounter(prometheus.CounterOpts{Name: "ijfw_audit_lines_lost_total", Help: "Audit lines that could not be written."}),
	}
}

func (m *metrics) ran(tenant string, res *ijfw.Result) {
	m.runs.WithLabelValues(string(res.Reason), tenant).Inc()
	m.fuel.WithLabelValues(tenant).Add(float64(max(res.FuelUsed, 0)))
	m.duration.WithLabelValues(tenant).Observe(res.Duration.Seconds())
	m.queued.WithLabelValues(tenant).Observe(res.Queued.Seconds())
	if res.PeakMemory >= 0 {
		m.memory.WithLabelValues(tenant).Observe(float64(res.PeakMemory))
	}
}

// Refused counts a request that was turned away before it became a job.
func (o *Observer) Refused(tenant, code string) {
	o.metrics.refusals.WithLabelValues(code, tenant).Inc()
}

// Connected adds change to the count of a tenant's connections.
func (o *Observer) Connected(tenant string, change int) {
	o.metrics.connections.WithLabelValues(tenant).Add(float64(change))
}

// Metrics serves those of one tenant, or all of them if tenant is empty.
func (o *Observer) Metrics(tenant string) http.Handler {
	return promhttp.HandlerFor(prometheus.GathererFunc(func() ([]*model.MetricFamily, error) {
		families, err := o.metrics.registry.Gather()
		return slices.DeleteFunc(families, func(f *model.MetricFamily) bool {
			f.Metric = slices.DeleteFunc(f.Metric, func(m *model.Metric) bool {
				return tenant != "" && !slices.ContainsFunc(m.Label, func(l *model.LabelPair) bool {
					return l.GetName() == tenantLabel && l.GetValue() == tenant
				})
			})
			return len(f.Metric) == 0
		}), err
	}), promhttp.HandlerOpts{})
}
