//go:build integration

package browser

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"lbc/shared/effects"
	"lbc/shared/example"
)

// edited returns the second hospital's table with one column's cells, header first, changed.
func edited(rows [][]string, column string, change func(cell string) string) [][]string {
	at := slices.Index(rows[0], column)
	for _, row := range rows {
		row[at] = change(row[at])
	}
	return rows
}

func replacing(pairs ...string) func(string) string {
	return func(cell string) string {
		if at := slices.Index(pairs, cell); at >= 0 && at%2 == 0 {
			return pairs[at+1]
		}
		return cell
	}
}

func (p *tab) predictCohort() [][]string {
	p.t.Helper()
	p.confirmMatch()
	p.press("Send ")
	p.press("Get predictions")
	return parse(p.t, p.saves("Download CSV"))
}

// TestATypedPatientGetsTheCohortsNumber has a site that renames, recodes and leaves out, and comes back another day.
func TestATypedPatientGetsTheCohortsNumber(t *testing.T) {
	t.Parallel()
	server, chromium := serve(t), startBrowser(t)
	server.trainExample(t)
	rows := edited(parse(t, example.Files(1).NewSite), "sex", replacing("male", "1", "female", "2"))
	rows = edited(rows, "cholesterol", replacing("cholesterol", "chol"))
	page := open(t, chromium, server.link())
	page.useModel("heart")
	page.openFile(write(t, "site.csv", encode(t, rows)))
	page.press("Edit: sex")
	page.choose("“1” means", "male")
	page.choose("“2” means", "female")
	page.sees(`[data-column="sex"]`, "Recoded", `"1" is read as "male"`)
	page.sees(".onward", "whether “chol” is “cholesterol”")
	page.press("It is “chol”")
	page.press("Edit: chest_pain")
	page.press("Leave this column out")
	page.settle()
	cohort := page.predictCohort()
	page.press("Your choices")
	profile := page.saves("Save the site profile")
	page.close()

	page = open(t, chromium, server.url)
	page.useModel("heart")
	women := slices.DeleteFunc(slices.Clone(rows), func(row []string) bool { return row[slices.Index(rows[0], "sex")] == "1" })
	page.drop(map[string][]byte{"profile.json": profile, "women.csv": encode(t, women[:6])})
	man := slices.IndexFunc(rows, func(row []string) bool { return row[slices.Index(rows[0], "sex")] == "1" })
	cell := func(column string) string { return rows[man][slices.Index(rows[0], column)] }
	page.press("Enter one patient")
	for label, column := range map[string]string{"Age": "age", "Systolic": "systolic_bp", "Cholesterol": "chol", "Troponin": "troponin"} {
		page.fill(label, cell(column))
	}
	page.choose("Sex", "male")
	page.choose("Smoker", cell("smoker"))
	page.choose("Stress test", cell("stress_test"))
	if strings.Contains(page.text("dialog"), "Chest pain") {
		t.Error("the form asks for a column that was left out")
	}
	page.press("Predict")
	page.sees(".why", "Start", "nothing known yet", "the odds", "Result")
	alone := evaluate[string](page, `document.querySelector("[data-probability]").dataset.probability`)
	if inCohort := cohort[man][slices.Index(cohort[0], "p_yes")]; !sameCell(alone, inCohort) {
		t.Errorf("the patient gets %s alone and %s in the cohort", alone, inCohort)
	}
}

func TestStatedEffectsAreTheCommandLines(t *testing.T) {
	t.Parallel()
	heard := make(chan effects.Inquiry, 100)
	judge := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		var body struct{ Messages []struct{ Content string } }
		var inquiry effects.Inquiry
		if err := json.NewDecoder(request.Body).Decode(&body); err != nil || json.Unmarshal([]byte(body.Messages[1].Content), &inquiry) != nil {
			t.Errorf("the judge got %+v, %v", body, err)
		}
		heard <- inquiry
		ratios := map[string]float64{}
		for _, level := range inquiry.Levels {
			ratios[level] = map[bool]float64{true: 2, false: 0.5}[slices.Contains([]string{"high", "yes", "male", "abnormal"}, level)]
		}
		answer, _ := json.Marshal(object{"odds_ratios": ratios, "certainty": "likely"})
		_ = json.NewEncoder(response).Encode(object{"choices": []object{{"finish_reason": "stop", "message": object{"content": string(answer)}}}})
	}))
	t.Cleanup(judge.Close)
	server := serve(t, "--judge-url", judge.URL, "--judge", "oracle")
	server.trainExample(t)
	site := write(t, "site.csv", example.Files(1).NewSite)
	page := open(t, startBrowser(t), server.link())
	page.useModel("heart")
	page.openFile(site)
	page.confirmMatch()
	page.press("What a judge is asked")
	page.sees("details[open]", "oracle at 127.0.0.1")
	page.inspect("24-judge")
	shown := page.text("details[open]")
	page.press("Send 200 rows")
	page.sees(`[data-column="troponin"]`, "Judged by the model", "oracle at")
	for range max(2, len(heard)) {
		if asked := <-heard; !strings.Contains(shown, asked.Question) || !strings.Contains(shown, asked.Variable+"\t"+strings.Join(asked.Levels, ", ")) {
			t.Errorf("the judge was asked %+v, and the page showed\n%s", asked, shown)
		}
	}

	page.upload("Load an effects file", write(t, "bad.csv", []byte("column,value,per,odds_ratio\ntroponin,,sd,2\nstress_test,abnormal,,0\n")))
	page.sees("[role=alert]", "line 3")
	page.upload("Load an effects file", write(t, "effects.csv", []byte("column,value,per,odds_ratio,source\ntroponin,,sd,0.3,a wrong paper\n")))
	page.sees(`[data-column="troponin"]`, "Stated at this site", "a wrong paper", "rows point the other way")

	page.press("Your verdict on stress_test: Ignore")
	page.press("State its effect: stress_test")
	page.choose("The ratio is", "Per step along an order")
	page.choose("Level 1", "normal")
	page.fill("Odds ratio", "4")
	page.fill("Source", "our <b>audit</b>")
	page.inspect("25-stating")
	page.press("Use this effect")
	page.sees(`[data-column="stress_test"]`, "4 per step of normal < abnormal", "our <b>audit</b>")
	page.inspect("26-stated")
	page.press("State it anew: troponin")
	page.choose("The ratio is", "For each range of values")
	page.fill("Range 1", "high")
	page.fill("Odds ratio for range 1", "3")
	page.press("Use this effect")
	page.sees("dialog [role=alert]", "no range")
	page.fill("Range 1", ">18")
	page.press("Use this effect")
	page.sees(`[data-column="troponin"]`, "odds ratio 3 for >18")

	stated := write(t, "effects.csv", page.saves("Save the stated effects"))
	page.press("Get predictions")
	samePredictions(t, page.saves("Download CSV"), lbc(t, "predict", server.heartModel(), site, "--id", example.ID, "--effects", stated))
}

// TestWhatLeavesIsSaidWhereItIsChosen uses a table with repeat visits, doctors' names and a record number.
func TestWhatLeavesIsSaidWhereItIsChosen(t *testing.T) {
	t.Parallel()
	rows := parse(t, example.Files(1).Training)
	rows[0] = append(rows[0], "team", "mrn")
	for i := range rows[1:] {
		rows[i+1][0] = fmt.Sprintf("SYNTHETIC-%04d", i/2)
		rows[i+1] = append(rows[i+1], []string{"quillfeather", "zbrozek", "oyelaran"}[i%3], fmt.Sprintf("H%07d", 4100000+i/2*37))
	}
	page := open(t, startBrowser(t), serveStaticCopy(t))
	page.openFile(write(t, "visits.csv", encode(t, rows)))
	page.choose("Outcome column", example.Target)
	page.sees("main", "200 patients")
	page.press("Continue")
	page.sees(`[data-column="team"]`, "Words withheld", "zbrozek → unnamed")
	page.inspect("27-withheld")
	page.press("Use it anyway: ")
	page.sees("dialog", "as they are written")
	page.escape()
	page.confirmColumns()
	if strings.Contains(string(page.saves("Save the prepared table")), "zbrozek") {
		t.Error("a name would leave")
	}
	// Each choice arrives while the one before it is being worked on, and a frame is drawn between any two calls.
	evaluate[chromedp.Void](page, `import("./web/journeys.js").then(async ({journeys}) => {
		const {module} = journeys.build.workspace, call = module.call.bind(module);
		module.call = (...given) => new Promise(requestAnimationFrame).then(() => call(...given));
		for (const size of [20, 10, 20, 10]) {
			await user.choose("Make patients harder", "Groups of at least " + size + " patients");
		}
	})`)
	page.reaches("build-check")
	if !evaluate[bool](page, `document.activeElement.localName === "select"`) {
		t.Error("the page left the step while the table was coarsened")
	}
	page.choose("Make patients harder", "Groups of at least 20 patients")
	page.sees("section:has(select) .callout", "20")

	page.press("3Columns")
	page.press("Send them as written")
	page.until(`!document.querySelector("main").innerText.includes("Words withheld")`)
	page.confirmColumns()
	if !strings.Contains(string(page.saves("Save the prepared table")), "zbrozek") {
		t.Error("approved words are still withheld")
	}
}

func TestAModelAtChanceIsNotOffered(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 1))
	rows := edited(parse(t, example.Files(1).Training)[:61], example.Target, func(cell string) string {
		if cell == example.Target {
			return cell
		}
		return []string{"yes", "no"}[random.IntN(2)]
	})
	page := open(t, startBrowser(t), serve(t).link())
	page.openFile(write(t, "noise.csv", encode(t, rows)))
	page.choose("Outcome column", example.Target)
	page.press("Continue")
	page.confirmColumns()
	page.press("Send 60 rows and train")
	page.sees("main", "is not fit for use", "no better than chance")
	page.until(`!document.body.innerText.includes("Use this model")`)
	page.press("Use a model")
	page.sees(".model", "no better than chance")
	page.until(`!document.body.innerText.includes("Use this model")`)
}
