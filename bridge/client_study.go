package bridge

import (
	"context"

	"lbc/shared/binned"
)

// Studies lists the studies that the token reaches, by name.
func (c *Client) Studies(ctx context.Context) ([]Study, error) {
	final, err := c.ask(ctx, nil, request{Type: studiesRequest})
	return final.Studies, err
}

// Study describes one study.
func (c *Client) Study(ctx context.Context, name string) (Study, error) {
	return checkedStudy(c.ask(ctx, nil, request{Type: studyRequest, Study: name}))
}

// OpenStudy opens a study on a training table's schema. It sends none of the rows.
func (c *Client) OpenStudy(ctx context.Context, name string, table *binned.Table) (Study, error) {
	return checkedStudy(c.ask(ctx, nil, request{Type: openStudyRequest, Study: name, Schema: &table.Schema, Count: len(table.Rows)}))
}

// Contribute stores a labelled table, prepared for the study's Card, in place of any that the token
// gave before. It returns once the table is safe on the server's disk.
func (c *Client) Contribute(ctx context.Context, study string, table *binned.Table) (Study, error) {
	uploads, err := c.uploads(table)
	if err != nil {
		return Study{}, err
	}
	return checkedStudy(c.ask(ctx, nil, append(uploads, request{Type: contributeRequest, Study: study, Count: len(table.Rows)})...))
}

// Withdraw deletes the token's contribution, and cancels the study's unfinished jobs.
func (c *Client) Withdraw(ctx context.Context, study string) error {
	return c.remove(ctx, request{Type: withdrawRequest, Study: study})
}

// RemoveContribution is Withdraw for another centre, by a token that could close the study.
func (c *Client) RemoveContribution(ctx context.Context, study, centre string) error {
	return c.remove(ctx, request{Type: withdrawRequest, Study: study, Centre: centre})
}

// CloseStudy deletes a study with all its contributions, and cancels its unfinished jobs. Its models stay.
func (c *Client) CloseStudy(ctx context.Context, study string) error {
	return c.remove(ctx, request{Type: closeStudyRequest, Study: study})
}

func (c *Client) trainStudy(ctx context.Context, order Order) (Job, error) {
	return checkedJob(c.ask(ctx, nil, request{
		Type: trainStudyRequest, Study: order.Study, Model: order.Model, Job: order.Job, Options: order.Options,
		Replace: order.Replace,
	}))
}

func checkedStudy(final reply, err error) (Study, error) {
	if err != nil {
		return Study{}, err
	}
	if final.Study == nil {
		return Study{}, errBadReply
	}
	return *final.Study, final.Study.Schema.Check()
}
