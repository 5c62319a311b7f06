//go:build integration

package browser

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"lbc/shared/example"
)

// TestAModelsFilePredictsWithNoServer also reads the model, and sets it against a column.
func TestAModelsFilePredictsWithNoServer(t *testing.T) {
	t.Parallel()
	site := example.Files(1).NewSite
	model, profile := trainAndAdapt(t, example.Files(0).Training, site, "--target", example.Target, "--additive")
	cohort := write(t, "b.csv", site)

	page := open(t, startBrowser(t), serveStaticCopy(t))
	page.press("Use a model")
	page.upload("Open a model’s file", cohort)
	page.sees("main", "not an lbc model")
	page.upload("Open a model’s file", zipped(t, model))
	page.reaches("use-data")
	page.drop(map[string][]byte{"site.json": read(t, profile), "b.csv": read(t, cohort)})
	page.sees("main[aria-busy=false]", "b.csv", "rows and")
	page.press("Continue")
	page.confirmMatch()
	page.sees("main", "Nothing leaves this device")
	page.press("Predict ")
	page.press("Get predictions")
	got, want := parse(t, page.saves("Download CSV")), parse(t, lbc(t, "predict", model, cohort, "--site", profile))
	for row := range want {
		if here, there := got[row][slices.Index(got[0], "p_yes")], want[row][slices.Index(want[0], "p_yes")]; !sameCell(here, there) {
			t.Fatalf("row %d has %s in the page and %s on the command line", row, here, there)
		}
	}
	page.press("Why?")
	page.sees(".why", "Start", "Result")
	page.escape()

	const reportHas = `document.querySelector(".report")?.shadowRoot?.textContent.includes(%s)`
	page.press("Read the model")
	page.until(reportHas, "Points chart")
	page.inspect("40-model-report")
	page.escape()
	page.press("Validate with this file")
	page.reaches("use-validation")
	page.choose("Set against the score in", "age")
	page.press("Update")
	page.until(reportHas, "Against age")
	if urls, _ := page.traffic(); strings.Contains(strings.Join(urls, " "), "ws:") {
		t.Errorf("the page opened a websocket: %q", urls)
	}
}

// trainAndAdapt returns the paths of a model and of its site profile.
func trainAndAdapt(t testing.TB, training, site []byte, flags ...string) (model, profile string) {
	folder := t.TempDir()
	model, profile = filepath.Join(folder, "heart"), filepath.Join(folder, "site.json")
	lbc(t, append([]string{"train", write(t, "a.csv", training), "--judge", "atlas", "--out", model}, flags...)...)
	lbc(t, "adapt", model, write(t, "b.csv", site), "--out", profile)
	return model, profile
}

func zipped(t testing.TB, folder string) string {
	var file bytes.Buffer
	writer := zip.NewWriter(&file)
	check(t, writer.AddFS(os.DirFS(folder)))
	check(t, writer.Close())
	return write(t, "heart.zip", file.Bytes())
}
