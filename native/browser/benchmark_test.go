//go:build integration

package browser

import (
	"fmt"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"lbc/native/internal/scaletest"
)

// clock gives the benchmarks' scripts a way to wait for the page, and the longest time for which its
// main thread could not answer the user.
const clock = `
window.drawn = (condition) => new Promise((resolve) => {
	const check = () => condition() && (observer.disconnect(), resolve(performance.now()), true);
	const observer = new MutationObserver(check);
	check() || observer.observe(document.body, {subtree: true, childList: true, characterData: true, attributes: true});
});
window.at = (step) => drawn(() => document.querySelector("main[aria-busy=false]")?.dataset.step === step);
window.click = (label) => [...document.querySelectorAll("button:enabled")].find((button) => button.textContent.startsWith(label)).click();
window.shows = (selector, text) => drawn(() => document.querySelector(selector)?.textContent.includes(text));
window.enter = (control, value, event) => Object.assign(control, {value}).dispatchEvent(new Event(event));
addEventListener("change", () => window.changed = performance.now(), true);
window.longestTask = 0;
new PerformanceObserver((tasks) => {
	for (const {duration} of tasks.getEntries()) longestTask = Math.max(longestTask, duration);
}).observe({type: "longtask"});`

// BenchmarkFirstUse times a browser with an empty cache from navigation until it shows the example's
// first prompt, which needs the module.
func BenchmarkFirstUse(b *testing.B) {
	server := serve(b)
	var times []float64
	for b.Loop() {
		page := open(b, startBrowser(b), server.link())
		times = append(times, evaluate[float64](page, clock+`click("Try a synthetic example"); at("build-outcome")`))
		page.close()
	}
	b.ReportMetric(median(times), "ms-to-first-prompt")
}

// BenchmarkJourney times each wait of the whole journey on synthetic tables, with a tiny language model so
// that the rest shows.
func BenchmarkJourney(b *testing.B) {
	scaletest.Run(b, func(b *testing.B, training, newSite []byte) {
		first, second := write(b, "a.csv", training), write(b, "b.csv", newSite)
		reportMedians(b, func() map[string]float64 { return timeJourney(b, first, second) })
	})
}

func timeJourney(b *testing.B, training, site string) map[string]float64 {
	w := startWatch(b, serve(b).link())
	w.timeUpload("review", "Choose a file", training, mayContinue)
	w.time("review", `click("Continue")`, `at("build-outcome")`)
	w.time("review", `enter(document.querySelector("select"), "disease", "change")`, mayContinue)
	w.time("review", `click("Continue")`, `at("build-columns")`)
	w.wait(`document.querySelector('[aria-label="Edit: age"]').click()`, `drawn(() => document.querySelector(".editor"))`)
	edits := make([]float64, 5)
	for i := range edits {
		edits[i] = w.wait(fmt.Sprintf(`enter(document.querySelector(".cut-input"), %d, "input")`, 30+i),
			fmt.Sprintf(`shows('[data-column="age"] .levels', "under %d")`, 30+i))
	}
	w.times["edit"] = median(edits)
	w.confirm("train", "build-check")
	w.time("train", `click("Send")`, shows("Use this model"))
	w.wait(`click("Use this model")`, `at("use-data")`)
	w.timeUpload("adapt", "Choose a file", site, mayContinue)
	w.time("adapt", `click("Continue")`, `at("use-match")`)
	w.confirm("adapt", "use-check")
	w.time("adapt", `click("Send")`, `at("use-assumptions")`)
	w.time("predict", `click("Get predictions")`, shows("rows predicted"))
	w.wait(`click("Chance of")`, `drawn(() => document.querySelector("[aria-sort=descending]"))`)
	w.download("Download CSV", "predictions-not-validated.csv")
	w.time("report", `click("Validate with")`, `at("use-validation")`)
	return w.stop()
}

// watch adds up milliseconds by name, each from the user's action until its result is drawn. An action
// is a script, and a result a script that gives a promise of the time.
type watch struct {
	*tab
	times map[string]float64
}

const mayContinue = `drawn(() => document.querySelector("main[aria-busy=false] .onward button:enabled"))`

func shows(text string) string {
	return fmt.Sprintf(`shows("main", %q)`, text)
}

func startWatch(b *testing.B, url string) *watch {
	page := open(b, startBrowser(b), url)
	// Recording would copy every row to this process, on the page's time.
	must(chromedp.Call(page.ctx, network.Disable, struct{}{}))(b)
	page.settle()
	evaluate[chromedp.Void](page, clock)
	return &watch{page, map[string]float64{}}
}

func (w *watch) wait(action, result string) float64 {
	return evaluate[float64](w.tab, `(async () => {
		const start = performance.now();
		`+action+`;
		return await `+result+` - start;
	})()`)
}

func (w *watch) time(name, action, result string) {
	w.times[name] += w.wait(action, result)
}

func (w *watch) timeUpload(name, control, path, result string) {
	w.upload(control, path)
	w.times[name] += evaluate[float64](w.tab, `new Promise(requestAnimationFrame).then(() => `+result+`).then((now) => now - changed)`)
}

// confirm ticks the columns off, and goes on to a step.
func (w *watch) confirm(name, step string) {
	w.time(name, `document.querySelector(".card:has(.onward) [type=checkbox]").click()`, mayContinue)
	w.time(name, `click("Continue")`, `at("`+step+`")`)
}

func (w *watch) stop() map[string]float64 {
	defer w.close()
	w.times["pause"] = evaluate[float64](w.tab, "longestTask")
	return w.times
}

func reportMedians(b *testing.B, run func() map[string]float64) {
	times := map[string][]float64{}
	for b.Loop() {
		for wait, elapsed := range run() {
			times[wait] = append(times[wait], elapsed)
		}
	}
	for wait, all := range times {
		b.ReportMetric(median(all), wait+"-ms")
	}
}

func median(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}
