package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"

	"lbc/bridge"
	"lbc/shared/binned"
	"lbc/shared/card"
	"lbc/shared/effects"
	"lbc/shared/prepare"
	"lbc/shared/workflow"
)

// streamer answers the requests of `lbc stream`, each with its own copy of the cohort and the input.
type streamer struct {
	flags      *cohortFlags
	cohort     workflow.Cohort
	in         input
	statements []effects.Statement
	explain    bool
	// joining lets one request at a time use the joined tables, which the first source to be opened has read.
	joining sync.Mutex
	first   *prepare.Source
}

// streamReply is a line of output. The first one has only Target, Columns and Notices.
type streamReply struct {
	Target  *binned.Target `json:"target,omitempty"`
	Columns []string       `json:"columns,omitempty"`
	// Fields names the members of a table's Answer, in the order of predict's CSV.
	Fields  []string       `json:"fields,omitempty"`
	Answer  map[string]any `json:"answer,omitempty"`
	Notices []string       `json:"notices,omitempty"`
	Error   string         `json:"error,omitempty"`
	// Retry marks an Error that is the server's, and not the patient's.
	Retry bool `json:"retry,omitempty"`
}

func failure(err error) streamReply {
	return streamReply{Error: printable(err.Error()), Retry: errors.Is(err, bridge.Unreachable) || errors.Is(err, bridge.Busy)}
}

func (r streamReply) line() []byte {
	line, err := json.Marshal(r)
	if err != nil {
		return streamReply{Error: err.Error()}.line()
	}
	return append(line, '\n')
}

func (s *streamer) greeting() []byte {
	model := s.cohort.Model.Card()
	reply := streamReply{Target: &model.Schema.Target, Notices: model.Cautions()}
	for _, column := range model.SchemaAt(s.cohort.Site).Columns {
		reply.Columns = append(reply.Columns, column.Name)
	}
	return reply.line()
}

func (s *streamer) answer(ctx context.Context, request streamRequest) []byte {
	var (
		reply streamReply
		said  strings.Builder
	)
	_, fields, err := s.predict(ctx, request, &console{out: &said})
	if err != nil {
		reply = failure(err)
	}
	for line := range strings.Lines(said.String()) {
		reply.Notices = append(reply.Notices, strings.TrimPrefix(strings.TrimSpace(line), "Note: "))
	}
	if request.isTable {
		for _, field := range fields {
			reply.Fields = append(reply.Fields, field.name)
			put(&reply.Answer, field.name, field.all)
		}
	} else {
		reply.Answer = answerAt(fields, 0)
	}
	return reply.line()
}

func answerAt(fields []answerField, row int) (answer map[string]any) {
	for _, field := range fields {
		put(&answer, field.name, field.at(row))
	}
	return answer
}

func (s *streamer) predict(ctx context.Context, request streamRequest, console *console) (*workflow.Cohort, []answerField, error) {
	if request.refusal != nil {
		return nil, nil, request.refusal
	}
	cohort, in := s.cohort, s.in
	in.data, in.console = request.data, console
	switch err := s.prepare(&cohort, &in); {
	case err != nil && !request.isTable && hasNoValue(request.data):
		return nil, nil, errors.New("the patient has no value at all")
	case err != nil:
		return nil, nil, err
	case !request.isTable && len(cohort.Rows.Order) != 1:
		return nil, nil, errors.New("the line holds several patients: give each a line")
	}
	notices, err := cohort.State(s.statements)
	if err != nil {
		return nil, nil, err
	}
	console.note(notices)
	predictions, err := cohort.Predict(ctx, card.PredictOptions{Explain: s.explain})
	if err != nil {
		return nil, nil, err
	}
	if slices.ContainsFunc(predictions, func(p card.Prediction) bool { return !p.Fits(cohort.Rows.Table.Schema.Target) }) {
		return nil, nil, errors.New("the predictions do not fit the model's outcome")
	}
	s.flags.sayBuilt(&cohort, console)
	return &cohort, s.fields(&cohort, predictions), nil
}

func (s *streamer) prepare(cohort *workflow.Cohort, in *input) error {
	if in.joined == nil {
		return s.flags.prepare(cohort, in)
	}
	s.joining.Lock()
	defer s.joining.Unlock()
	if in.earlier = s.first; in.earlier != nil {
		in.joined = nil
	}
	err := s.flags.prepare(cohort, in)
	s.first = cmp.Or(s.first, cohort.Source)
	return err
}

func hasNoValue(line []byte) bool {
	var patient map[string]string // A null leaves its string empty.
	err := json.Unmarshal(line, &patient)
	for _, value := range patient {
		if strings.TrimSpace(value) != "" {
			return false
		}
	}
	return err == nil
}

// answerField is a column of an answer: a slice of every row's value, and a way to get one.
type answerField struct {
	name string
	all  any
	at   func(row int) any
}

func fieldOf[T any](name string, rows []int, value func(row int) T) answerField {
	values := make([]T, len(rows))
	for i, row := range rows {
		values[i] = value(row)
	}
	return answerField{name, values, func(row int) any { return values[row] }}
}

// fields are the columns of predict's CSV, unrounded and with no care for spreadsheets. With follow-up,
// the classes' probabilities are by the last horizon.
func (s *streamer) fields(cohort *workflow.Cohort, predictions []card.Prediction) []answerField {
	result, target := cohort.Rows, cohort.Model.Card().Schema.Target
	rows := result.InputOrder()
	fields := []answerField{fieldOf("prediction", rows, func(row int) string {
		if class := predictions[row].Class(); class >= 0 {
			return target.Classes[class]
		}
		return ""
	})}
	for class, name := range target.Classes {
		fields = append(fields, fieldOf("p_"+name, rows, func(row int) float64 { return predictions[row].Probabilities[class] }))
	}
	for i, name := range prepare.RiskHeaders(target) {
		fields = append(fields, fieldOf(name, rows, func(row int) float64 { return predictions[row].RiskAt(i) }))
	}
	fields = append(fields, fieldOf("warnings", rows, func(row int) string {
		return strings.Join(slices.Concat(result.Warnings[row], predictions[row].Warnings), "; ")
	}))
	if s.explain {
		fields = append(fields, fieldOf("explanation", rows, func(row int) *card.Explanation { return predictions[row].Explanation }))
	}
	if result.IDColumn != "" {
		fields = slices.Insert(fields, 0, fieldOf("id", rows, func(row int) string { return result.IDs[result.Order[row]] }))
	}
	return fields
}
