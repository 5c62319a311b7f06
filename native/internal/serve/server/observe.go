package server

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"net"
	"os"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"lbc/bridge"
	"lbc/native/internal/serve/store"
)

// metrics have no label that a client can choose.
type metrics struct {
	registry      *prometheus.Registry
	requests      *prometheus.CounterVec
	seconds       *prometheus.HistogramVec
	batchRows     prometheus.Histogram
	endedJobs     *prometheus.CounterVec
	auditFailures prometheus.Counter
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	return &metrics{
		registry: registry,
		requests: add.NewCounterVec(prometheus.CounterOpts{
			Name: "lbc_requests_total", Help: "Finished requests.",
		}, []string{"type", "outcome"}),
		seconds: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "lbc_request_seconds", Help: "Time from a request to its final reply.", Buckets: prometheus.ExponentialBuckets(0.001, 3, 12),
		}, []string{"type"}),
		batchRows: add.NewHistogram(prometheus.HistogramOpts{
			Name: "lbc_batch_rows", Help: "Rows scored together.", Buckets: prometheus.ExponentialBuckets(1, 4, 7),
		}),
		endedJobs: add.NewCounterVec(prometheus.CounterOpts{
			Name: "lbc_jobs_ended_total", Help: "Training jobs that ended.",
		}, []string{"state"}),
		auditFailures: add.NewCounter(prometheus.CounterOpts{
			Name: "lbc_audit_failures_total", Help: "Entries that could not be written to the audit trail.",
		}),
	}
}

func (m *metrics) gauge(name, help string, read func() int) {
	promauto.With(m.registry).NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(read()) })
}

func (s *service) unfinishedJobs() (count int) {
	for _, job := range s.queue.List() {
		if !job.State.Ended() {
			count++
		}
	}
	return count
}

func (s *service) Record(activity bridge.Activity) {
	entry := store.Entry{
		User: activity.User, Action: activity.Request, Model: activity.Model, Study: activity.Study, Job: activity.Job, Rows: activity.Rows,
		Token: activity.Centre, Outcome: cmp.Or(string(activity.Code), "ok"),
	}
	entry.Address, _, _ = net.SplitHostPort(activity.Address)
	s.metrics.requests.WithLabelValues(entry.Action, entry.Outcome).Inc()
	s.metrics.seconds.WithLabelValues(entry.Action).Observe(activity.Duration.Seconds())
	level := slog.LevelDebug
	switch {
	case activity.Code == bridge.Failed:
		level = slog.LevelError
	case activity.Code == bridge.Unauthorized || activity.Code == bridge.Forbidden:
		level = slog.LevelWarn
	case activity.Writes():
		level = slog.LevelInfo
	}
	s.log(level, "request", entry, activity.Cause)
	// Refused strangers are only logged, or anybody could fill the disk.
	if entry.User != "" && (entry.Model != "" || entry.Study != "" || entry.Action == "hello") {
		s.audit(entry, activity.Writes())
	}
}

func (s *service) jobEnded(job bridge.Job) {
	entry := store.Entry{User: job.User, Action: "job", Model: job.Model, Study: job.Study, Job: job.ID, Outcome: string(job.State)}
	s.metrics.endedJobs.WithLabelValues(entry.Outcome).Inc()
	s.log(slog.LevelInfo, "job ended", entry, nil)
	s.audit(entry, true)
}

func (s *service) jobTrouble(job string, err error) {
	s.log(slog.LevelError, "job in trouble: `lbc jobs list` says more", store.Entry{Action: "job", Job: job, Outcome: "failed"}, err)
}

// audit does not stop care for want of disk space. The entry goes to the log instead.
func (s *service) audit(entry store.Entry, durable bool) {
	if err := s.trail.Add(entry, durable); err != nil {
		s.metrics.auditFailures.Inc()
		s.log(slog.LevelError, "cannot write the audit trail", entry, err)
	}
}

// log shows the system's errors only. The text of any other may quote a table's categories.
func (s *service) log(level slog.Level, message string, entry store.Entry, cause error) {
	ctx := context.Background()
	if !s.config.Log.Enabled(ctx, level) {
		return
	}
	var systemError string
	if failure, ok := errors.AsType[*fs.PathError](cause); ok {
		systemError = failure.Error()
	} else if failure, ok := errors.AsType[*os.LinkError](cause); ok {
		systemError = failure.Error()
	}
	var attributes []slog.Attr
	for _, pair := range [][2]string{
		{"action", entry.Action}, {"outcome", entry.Outcome}, {"user", entry.User}, {"address", entry.Address},
		{"model", entry.Model}, {"study", entry.Study}, {"job", entry.Job}, {"error", systemError},
	} {
		if pair[1] != "" {
			attributes = append(attributes, slog.String(pair[0], pair[1]))
		}
	}
	s.config.Log.LogAttrs(ctx, level, message, attributes...)
}
