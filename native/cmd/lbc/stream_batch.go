package main

import (
	"bytes"
	"context"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"lbc/shared/binned"
	"lbc/shared/prepare"
)

// mostInBatch is too few rows to give new columns their levels.
const mostInBatch = binned.MinSiteRows - 1

var (
	// plainNumeral matches what no neighbouring cell can change the meaning of, as it can of 1.234 or 55%.
	plainNumeral = regexp.MustCompile(`^-?\d*(\.(\d\d?|\d{4,}))?$`)
	// headerTopics are those of notices that hold for each patient alike.
	headerTopics = []prepare.Topic{prepare.AboutLeftOut, prepare.AboutNew, prepare.AboutAbsent}
)

// answerAll prepares patients who arrived together as one table, since most of that work is on the
// headers. Whoever might then be read otherwise than alone is answered alone.
func (s *streamer) answerAll(ctx context.Context, requests []streamRequest) []byte {
	lines := s.answerTogether(ctx, requests)
	if lines == nil {
		lines = make([][]byte, len(requests))
	}
	var group sync.WaitGroup
	for i, request := range requests {
		if lines[i] == nil {
			group.Go(func() { lines[i] = s.answer(ctx, request) })
		}
	}
	group.Wait()
	return bytes.Join(lines, nil)
}

func (s *streamer) answerTogether(ctx context.Context, requests []streamRequest) [][]byte {
	if len(requests) < 2 || s.in.joined != nil || s.statements != nil {
		return nil
	}
	patients, data := make([]map[string]gjson.Result, len(requests)), []byte(nil)
	for i, request := range requests {
		patients[i], data = gjson.ParseBytes(request.data).Map(), append(append(data, request.data...), '\n')
		if !gjson.ValidBytes(request.data) || !maps.EqualFunc(patients[0], patients[i], bothFlat) {
			return nil
		}
	}
	cohort, fields, err := s.predict(ctx, streamRequest{data: data, isTable: true}, &console{out: io.Discard})
	if err != nil && failure(err).Retry {
		return slices.Repeat([][]byte{failure(err).line()}, len(requests))
	}
	if err != nil || len(cohort.Rows.Order) != len(requests) {
		return nil
	}
	var notices []string
	for _, notice := range cohort.Rows.Review.Notices {
		if notices = append(notices, printable(notice.String())); !slices.Contains(headerTopics, notice.Topic) {
			return nil
		}
	}
	lines := make([][]byte, len(requests))
	for row, patient := range patients {
		hasBlank := false
		for _, column := range cohort.Rows.Review.Columns {
			switch value, given := patient[column.Name]; {
			case column.Role != prepare.Known && column.Role != prepare.New:
			case !given, column.Kind == binned.Number && value.Type == gjson.String && !plainNumeral.MatchString(value.Str):
				return nil
			case column.Kind != binned.Number && strings.TrimSpace(value.String()) == "":
				// Among other rows, a blank can be a box that was not ticked.
				hasBlank = true
			}
		}
		if !hasBlank {
			lines[row] = streamReply{Answer: answerAt(fields, row), Notices: notices}.line()
		}
	}
	return lines
}

func bothFlat(a, b gjson.Result) bool {
	return a.Type != gjson.JSON && b.Type != gjson.JSON
}
