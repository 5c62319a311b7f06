package session

import (
	"errors"
	"strings"
	"testing"

	"lbc/shared/card"
	"lbc/shared/example"
	"lbc/shared/prepare"
	"lbc/wasm/internal/wire"
)

// atSite returns a session with a second sample of the first hospital, prepared for a model of it.
func atSite(t *testing.T, settings prepare.Settings, kept []wire.Keepsake) *Session {
	var trainer, session Session
	training := wire.Choices{Settings: prepare.Settings{Target: example.Target, Exclude: []string{"smoker"}}}
	if err := errors.Join(trainer.Read(training, example.Files(1).Training, nil), second(trainer.Prepare(training))); err != nil {
		t.Fatal(err)
	}
	schema := trainer.result.Table.Schema
	session.purpose = wire.Purpose{Keepsakes: kept, Model: &card.Model{
		Format: card.Format, Schema: schema, Importance: make([]float64, len(schema.Columns)),
		Training: card.Training{Prevalence: []float64{0.5, 0.5}},
	}}
	choices := wire.Choices{Settings: settings, Carried: true}
	if err := errors.Join(session.Read(choices, example.Files(2).Training, nil), second(session.Prepare(choices))); err != nil {
		t.Fatal(err)
	}
	return &session
}

func TestAWorkflowWaitsForTheHostsAnswer(t *testing.T) {
	session := atSite(t, prepare.Settings{Exclude: []string{"smoker"}}, nil)
	answer := make([]Arrival, 401)
	for row := range answer {
		answer[row] = Arrival{uint(row), card.Prediction{Probabilities: []float64{0.25, 0.75}}}
	}
	// The first is given up, and the second gets too few rows.
	_, _ = session.Predict(struct{}{})
	_ = session.Gather(answer[:400])
	_, _ = session.Predict(struct{}{})
	if err := session.Gather(answer[1:]); !errors.Is(err, errMisfit) {
		t.Errorf("a row past the table gave %v", err)
	}
	if _, err := session.Answer(Reply{}); !errors.Is(err, errMisfit) {
		t.Errorf("a short answer gave %v", err)
	}

	turn, err := session.Predict(struct{}{})
	if err != nil || turn.Ask == nil || turn.Ask.Rows != 400 {
		t.Fatalf("got %+v, %v", turn, err)
	}
	if asked, err := session.Table(Span{Asked: true}); err != nil || strings.Contains(string(asked), `"labels"`) {
		t.Errorf("the table that is asked about has outcomes, or fails: %v", err)
	}
	if err := errors.Join(session.Gather(answer[300:400]), session.Gather(answer[:300])); err != nil {
		t.Fatal(err)
	}
	if turn, err = session.Answer(Reply{}); err != nil || turn.Ask != nil {
		t.Fatalf("got %+v, %v", turn, err)
	}
	if file, _ := session.Predictions(struct{}{}); !strings.Contains(string(file), "1,SYNTHETIC-A0001,yes,0.250000,0.750000") {
		t.Errorf("the predictions are %.200s", file)
	}
}

func TestHeldBackColumnsStayOutUnlessKept(t *testing.T) {
	kept := []wire.Keepsake{{HeldBack: []string{"smoker"}}, {HeldBack: []string{"not_in_this_file"}}}
	for want, settings := range map[int]prepare.Settings{5: {Target: "named_in_another_file"}, 6: {Keep: []string{"smoker"}}} {
		if got := len(atSite(t, settings, kept).result.Table.Schema.Columns); got != want {
			t.Errorf("%+v: %d columns would be sent, want %d", settings, got, want)
		}
	}
}

func TestDroppedFilesAreToldApart(t *testing.T) {
	files := example.Files(0)
	for _, c := range []struct {
		dropped int
		file    string
		want    string
	}{
		{2, string(files.Dictionary), "dictionary"}, {1, string(files.Dictionary), "table"}, {2, string(files.Training), "table"},
		{1, `{"exclude": ["age"]}`, "settings"}, {1, "\ufeff" + `{"format": 2, "model": "a"}`, "site"},
		{1, `{"id": "a"}` + "\n" + `{"id": "b"}`, "table"},
	} {
		if got, _ := new(Session).Identify(c.dropped, []byte(c.file)); got != c.want {
			t.Errorf("%.40q among %d is taken for a %s", c.file, c.dropped, got)
		}
	}
}
