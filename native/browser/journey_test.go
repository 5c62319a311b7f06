//go:build integration

package browser

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"lbc/shared/example"
)

// TestTwoHospitals builds a model at one server and uses it at another, from exports with planted
// secrets. The page must give the command line's numbers, and let no secret out.
func TestTwoHospitals(t *testing.T) {
	t.Parallel()
	files, chromium := plantedExports(t), startBrowser(t)

	first := serve(t)
	builder := open(t, chromium, first.link())
	trainingChoices, archive := buildModel(builder, files)
	builder.keptSecrets(first, files.secrets)
	builder.close()

	second := serve(t)
	user := open(t, chromium, second.link())
	siteChoices := matchColumns(user, archive, files)
	user.press("Send 200 rows")
	user.reaches("use-assumptions")
	user.press("Get predictions")
	user.sees("main", "200 rows predicted", "Not validated at this site")
	predictions := read(t, user.download("Download CSV", "predictions-not-validated.csv"))

	model := filepath.Join(t.TempDir(), "model")
	lbc(t, "train", files.training, "--settings", trainingChoices, "--out", model, "--model", tinyModel,
		"--epochs", "2", "--seed", "7")
	samePredictions(t, predictions, lbc(t, "predict", model, files.site, "--settings", siteChoices, "--id", example.ID))

	predictions = overrule(user, predictions)
	profile := filepath.Join(user.downloads, "site-profile.json")
	atSite := []string{second.heartModel(), files.site, "--site", profile, "--id", example.ID}
	samePredictions(t, predictions, lbc(t, append([]string{"predict"}, atSite...)...))
	sortsByProbability(user, parse(t, predictions))
	enterOnePatient(user, files, parse(t, predictions))
	validate(user, lbc(t, append([]string{"evaluate", "--report", "-"}, atSite...)...))
	user.keptSecrets(second, files.secrets)
}

func buildModel(page *tab, files *exports) (choices, archive string) {
	page.upload("Choose a file", files.training)
	page.sees("main", "ward-seven-a.csv", "400 rows and 10 columns")
	page.upload("Add a dictionary", write(page.t, "ward-seven-dictionary.csv", []byte("name,description,unit\nage,age,years\n")))
	page.sees("main", "ward-seven-dictionary.csv")
	page.reaches("build-data")
	page.press("Remove dictionary")
	page.reaches("build-data")
	page.inspect("20-file")
	page.press("Continue")
	page.choose("Outcome column", example.Target)
	page.sees("main", "Which value is the event?")
	page.fill("The question", example.Question)
	page.press("Continue")

	page.reaches("build-columns")
	page.sees(`[data-column="contact"]`, "Identifier", "email")
	page.sees(`[data-column="patient_name"]`, "Identifier")
	page.press("Edit: cholesterol")
	page.fill("Plain description", "serum cholesterol")
	page.fill("Cut point 1", "200")
	page.sees(".preview", example.Question, "serum cholesterol is")
	page.showsMarkupAsText("document")
	page.inspect("21-identifiers")
	page.press("Each of these columns is known")
	page.press("Continue")

	page.reaches("build-check")
	page.fill("Words for “yes”", "Yes, Yes")
	page.sees("[role=alert]", "used twice")
	page.fill("Words for “yes”", "Yes, true")
	page.fill("Name of the model", "heart")
	page.press("Technical settings")
	page.fill("Epochs", "2")
	page.fill("Random seed", "7")
	choices = page.saveChoices()
	page.sentNoTable()
	page.press("Send 400 rows and train")
	page.sees("main", "“heart” is ready")
	return choices, page.download("Download it for another hospital", "heart.zip")
}

func matchColumns(page *tab, archive string, files *exports) (choices string) {
	page.press("Use a model")
	page.sees("main", "no models here yet")
	page.upload("Import a model", archive)
	page.sees("dialog", "Its name on this server")
	page.press("Import")
	page.sees(".model", "heart")
	page.press("Use this model")
	page.reaches("use-data")
	page.upload("Choose a file", files.site)
	page.sees("main", "200 rows and 11 columns")
	page.reaches("use-data")
	page.press("Continue")

	page.reaches("use-match")
	page.sees(`[data-column="systolic_bp"]`, "Missing", "relies on")
	page.press("It is “chol”")
	page.sees("main", "another unit", "written differently")
	page.inspect("22-stops")
	page.press("Convert it")
	page.until(`!document.querySelector("main").textContent.includes("another unit than")`)
	page.press("Edit: chol")
	page.fill("Multiply by", "3")
	page.sees(`[data-column="chol"]`, "Renamed", "another unit than")
	page.fill("Multiply by", "38.67")
	page.focus("Say which is which")
	page.until(`!document.querySelector("main").textContent.includes("another unit than")`)
	page.until(`document.activeElement.textContent === "Say which is which"`)
	page.press("Say which is which")
	page.choose("“1” means", "male")
	page.choose("“2” means", "female")
	page.sees(".preview", "sex is", "troponin is", "is unknown")
	page.inspect("23-recoded")
	page.showsMarkupAsText("document")
	page.press("These columns, units and codes")
	page.press("Continue")
	page.reaches("use-check")
	page.sentNoTable()
	return page.saveChoices()
}

func overrule(page *tab, before []byte) (after []byte) {
	page.press("5Assumptions")
	page.reaches("use-assumptions")
	page.pick("Your verdict on troponin", "Reverse")
	page.sees(`[data-column="troponin"]`, "Reversed by you")
	page.reaches("use-assumptions")
	page.download("Save the site profile", "site-profile.json")
	page.press("Get predictions")
	page.sees("main", "200 rows predicted")
	if after = read(page.t, page.download("Download CSV", "predictions-not-validated.csv")); slices.Equal(before, after) {
		page.t.Error("reversing an assumption changed no prediction")
	}
	return after
}

func sortsByProbability(page *tab, predictions [][]string) {
	id, probability := slices.Index(predictions[0], example.ID), slices.Index(predictions[0], "p_yes")
	highest := slices.MaxFunc(predictions[1:], func(a, b []string) int { return strings.Compare(a[probability], b[probability]) })
	page.press("Chance of “yes”")
	page.sees(".results tbody tr", highest[id])
}

// enterOnePatient types the file's first row, in the file's units and codes.
func enterOnePatient(page *tab, files *exports, predictions [][]string) {
	cell := func(column string) string { return files.siteRows[1][slices.Index(files.siteRows[0], column)] }
	page.press("Enter one patient")
	page.fill("Age", cell("age"))
	page.fill("Serum cholesterol", cell("chol"))
	page.fill("Troponin", cell("troponin"))
	page.choose("Sex", map[string]string{"1": "male", "2": "female"}[cell("sex")])
	page.choose("Chest pain", cell("chest_pain"))
	page.choose("Stress test", cell("stress_test"))
	page.choose("<img", cell(markupHeader))
	page.press("Predict")
	page.sees("dialog", "chance that")
	page.inspect("24-one-patient")
	alone := evaluate[string](page, `document.querySelector("[data-probability]").dataset.probability`)
	if inCohort := predictions[1][slices.Index(predictions[0], "p_yes")]; !sameCell(alone, inCohort) {
		page.t.Errorf("the patient gets %s alone and %s in the cohort", alone, inCohort)
	}
	page.escape()
}

func validate(page *tab, commandLineReport []byte) {
	page.press("Validate with this file")
	page.reaches("use-validation")
	page.showsMarkupAsText(`document.querySelector(".report").shadowRoot`)
	const headline = `new DOMParser().parseFromString(%s, "text/html").querySelector(".headline").textContent`
	withoutStyle := func(report []byte) string { return string(report[strings.Index(string(report), "</style>"):]) }
	saved := read(page.t, page.download("Download the report", "validation-report.html"))
	got, want := evaluate[string](page, headline, withoutStyle(saved)), evaluate[string](page, headline, withoutStyle(commandLineReport))
	if got != want || !strings.Contains(got, "AUC") {
		page.t.Errorf("the page's report has %q, and the command line's %q", got, want)
	}
	page.press("6Predictions")
	page.sees("main", "Checked against this site’s outcomes")
	page.download("Download CSV", "predictions.csv")
}

func (p *tab) showsMarkupAsText(within string) {
	p.t.Helper()
	p.until(`[...`+within+`.children].some(({textContent}) => textContent.includes(%s))`, markupCell)
	if evaluate[bool](p, `Boolean(`+within+`.querySelector(".planted, [onerror]"))`) {
		p.t.Error("markup from the file became an element")
	}
}

// sentNoTable checks that the server has heard nothing from the file yet, not even a column's name.
func (p *tab) sentNoTable() {
	p.t.Helper()
	if _, sent := p.traffic(); strings.Contains(sent, `"rows"`) || strings.Contains(sent, "chest_pain") {
		p.t.Errorf("something from the file was sent before the user confirmed:\n%s", sent)
	}
}

const browserStorage = `Promise.all([indexedDB.databases(), caches.keys(), navigator.serviceWorker.getRegistrations(),
	navigator.storage.getDirectory().then((folder) => Array.fromAsync(folder.keys()))]).then((stores) =>
	[...stores.flat().map(String), ...Object.keys(localStorage), ...Object.keys(sessionStorage), document.cookie].filter(Boolean))`

const storedText = `caches.open("lbc-trained").then((store) => store.matchAll()).then((all) => Promise.all(all.map((one) => one.text())))
	.then((keepsakes) => JSON.stringify([keepsakes, sessionStorage, localStorage]))`

func isUnexpected(store string) bool {
	return !slices.Contains([]string{"token", "trained", "journey", "farewell", "model", "build", "use", "study"}, strings.TrimPrefix(store, "lbc-"))
}

func (p *tab) keptSecrets(server *server, secrets []string) {
	p.t.Helper()
	urls, sent := p.traffic()
	if !strings.Contains(sent, `"rows":[[`) || !slices.Contains(urls, server.url+"web/module/wasi.js") {
		p.t.Fatalf("the recording misses the rows or the workers' requests: %q", urls)
	}
	p.reload()
	kept := evaluate[string](p, storedText)
	for _, secret := range secrets {
		if strings.Contains(sent+kept, secret) {
			p.t.Errorf("%q left the device or is stored on it", secret)
		}
	}
	for _, url := range urls {
		if !strings.HasPrefix(strings.Replace(url, "ws:", "http:", 1), server.url) {
			p.t.Errorf("the page asked another origin for %s", url)
		}
	}
	if stored := evaluate[[]string](p, browserStorage); slices.ContainsFunc(stored, isUnexpected) {
		p.t.Errorf("the browser stores %q", stored)
	}
	if address := must(chromedp.Run(p.ctx, chromedp.Location()))(p.t); address != server.url {
		p.t.Errorf("the address bar shows %s", address)
	}
}
