//go:build integration

package browser

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"lbc/shared/example"
)

// Stretches of the journey that several tests go through on the way to their subject.

var trainingExample sync.Mutex

// trainExample puts a model of the synthetic example on the server, as "heart". It is trained once.
func (s *server) trainExample(t testing.TB) {
	trainingExample.Lock()
	defer trainingExample.Unlock()
	trained := filepath.Join(filepath.Dir(command), "heart")
	if _, err := os.Stat(trained); err != nil {
		lbc(t, "train", write(t, "a.csv", example.Files(0).Training), "--target", example.Target, "--model", tinyModel,
			"--epochs", "1", "--out", trained)
	}
	check(t, os.CopyFS(s.heartModel(), os.DirFS(trained)))
}

func (p *tab) prepareExample() {
	p.t.Helper()
	p.press("Try a synthetic example")
	p.reaches("build-outcome")
	p.press("Continue")
	p.confirmColumns()
}

func (p *tab) confirmColumns() {
	p.t.Helper()
	p.tick("Each of these columns is known")
	p.press("Continue")
	p.sees("h1", "Check what will be sent")
}

func (p *tab) useModel(name string) {
	p.t.Helper()
	p.press("Use a model")
	p.sees(".model", name)
	p.press("Use this model")
	p.reaches("use-data")
}

// openFile chooses a file at either journey's Data step, and goes on to the next.
func (p *tab) openFile(path string) {
	p.t.Helper()
	p.upload("Choose a file", path)
	p.sees("main[aria-busy=false]", filepath.Base(path), "rows and")
	p.press("Continue")
}

func (p *tab) confirmMatch() {
	p.t.Helper()
	p.tick("These columns, units and codes")
	p.press("Continue")
	p.reaches("use-check")
}

func (p *tab) loadChoices(text string) {
	p.t.Helper()
	p.upload("Load choices", write(p.t, "choices.json", []byte(text)))
	p.sees("main[aria-busy=false] .choices", "Outcome column")
}

func (p *tab) saveChoices() string {
	p.t.Helper()
	p.press("Your choices")
	defer p.escape()
	return p.download("Save my choices", "choices.json")
}
