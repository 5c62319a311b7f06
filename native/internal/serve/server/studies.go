package server

import (
	"context"

	"lbc/bridge"
	"lbc/native/internal/serve/jobs"
	"lbc/native/internal/serve/store"
	"lbc/shared/binned"
)

// studies is the bridge.Studies that keeps jobs in step with the stored contributions.
type studies struct {
	*store.Studies
	service *service
}

func (s *service) Studies() bridge.Studies {
	return studies{s.studies, s}
}

func (s studies) Contribute(name, centre string, table *binned.Table) (bridge.Study, error) {
	study, err := s.Studies.Contribute(name, centre, table)
	return study, explainDisk(err)
}

func (s studies) Withdraw(ctx context.Context, name, centre string) (bridge.Study, error) {
	if err := s.Studies.Withdraw(name, centre); err != nil {
		return bridge.Study{}, err
	}
	if err := s.cancelJobs(ctx, name, jobs.Cancelled("the rows of "+centre+" were withdrawn from the study")); err != nil {
		return bridge.Study{}, err
	}
	return s.Get(name)
}

func (s studies) Close(ctx context.Context, name string) error {
	if err := s.Studies.Close(name); err != nil {
		return err
	}
	return s.cancelJobs(ctx, name, "the study was closed")
}

// cancelJobs follows the deletion, so a job that it misses cannot have read the rows.
func (s studies) cancelJobs(ctx context.Context, name string, reason jobs.Cancelled) error {
	return s.service.cancelJobs(ctx, reason, func(job bridge.Job) bool { return job.Study == name })
}
