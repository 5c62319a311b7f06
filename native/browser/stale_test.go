//go:build integration

package browser

import (
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"lbc/shared/example"
)

const notValidated, validated = "Not validated at this site", "Checked against this site’s outcomes"

func TestAnEditCancelsWhatWaitsToBeSent(t *testing.T) {
	t.Parallel()
	server := serve(t)
	page := open(t, startBrowser(t), server.link())
	page.prepareExample()
	server.line.down.Store(true)
	page.press("Send 400 rows and train")
	page.sees("header", "Reconnecting")
	page.press("Cancel sending")
	page.press("Send 400 rows and train")
	page.sees("main", "Cancel sending")

	page.press("3Columns")
	page.press("Edit: smoker")
	page.press("Leave this column out")
	server.line.down.Store(false)
	page.sees("header", "Connected")
	page.confirmColumns()
	page.sentNoTable()

	page.focus("Send 400 rows and train")
	evaluate[any](page, "document.activeElement.click(), document.activeElement.click(), 0")
	page.sees("main", "is ready")
	if _, sent := page.traffic(); strings.Contains(sent, "smoker") || strings.Count(sent, `"type":"train"`) != 1 || page.text(".failure") != "" {
		t.Errorf("the table should go once, without the column. The page reads\n%s", page.text("main"))
	}

	page.press("Use a model")
	page.press("Delete: heart-disease")
	page.press("Delete it")
	page.sees("main", "no models here yet")
	page.press("Build a model")
	page.sees("h1", "is no longer here")
}

// TestEditOutdatesTheTableInTheMaking steps in while the worker is busy, as a user can with a large table.
func TestEditOutdatesTheTableInTheMaking(t *testing.T) {
	t.Parallel()
	page := open(t, startBrowser(t), serveStaticCopy(t))
	page.prepareExample()
	for name, script := range map[string]string{
		"leaving a column out": `during(() => workspace.revise({k_anonymity: 5}), () => workspace.edit({exclude: ["sex"]}))`,
		"opening another file": `during(() => workspace.edit({}).then(() => workspace.prepare()),
			() => workspace.open(new File([workspace.file], "another.csv")))`,
	} {
		if evaluate[bool](page, `import("./web/state/training.js").then(async ({training: {workspace}}) => {
			const {module} = workspace;
			await workspace.openExample(...(window.example ??= [workspace.file, workspace.dictionary, workspace.settings]));
			await workspace.prepare();
			const during = async (preparing, change) => {
				let changed;
				workspace.module = {call(operation, ...rest) {
					if (operation === "prepare") queueMicrotask(() => changed ??= change());
					return module.call(operation, ...rest);
				}};
				await preparing();
				await changed;
				workspace.module = module;
			};
			await `+script+`;
			return Boolean(workspace.summary);
		})`) {
			t.Errorf("after %s, the earlier table is still offered for sending", name)
		}
	}
}

func TestOverrulingOutlivesAnEditAndTheExampleValidatesNothingElse(t *testing.T) {
	t.Parallel()
	server := serve(t)
	page := open(t, startBrowser(t), server.link())
	server.trainExample(t)
	page.useModel("heart")
	page.press("Try the synthetic second hospital")
	page.reaches("use-match")
	page.confirmMatch()
	page.press("Send 200 rows")
	page.pick("Your verdict on troponin", "Reverse")
	page.predictAndValidate("Get predictions")
	page.sees(".callout.warning", "synthetic")
	page.fill("Call it positive", "0")
	page.sees(".refusal", "above 0")
	page.fill("Call it positive", "20%")
	page.choose("Compare subgroups by", "stress_test")
	page.press("Update")
	page.until(`["20%", "abnormal"].every((text) => document.querySelector(".report").shadowRoot.textContent.includes(text))`)
	page.press("6Predictions")
	page.sees("main", notValidated)

	page.press("3Columns")
	page.press("Edit: stress_test")
	page.press("Leave this column out")
	page.sees(`li[data-column="stress_test"]`, "Left out")
	page.confirmMatch()
	page.press("Send 200 rows")
	page.sees(`[data-column="troponin"]`, "Reversed by you")
	page.predictAndValidate("Get predictions")

	page.press("2Data")
	page.openFile(write(t, "own.csv", example.Files(1).NewSite))
	page.confirmMatch()
	page.press("Send 200 rows")
	page.sees(`[data-column="stress_test"]`, "Strength")
	page.press("Get predictions")
	page.sees("main", "200 rows predicted", notValidated)
}

// TestValidationFollowsTheChoices uses a site with no new column, and so no site profile.
func TestValidationFollowsTheChoices(t *testing.T) {
	t.Parallel()
	server := serve(t)
	page := open(t, startBrowser(t), server.link())
	server.trainExample(t)
	past, current := parse(t, example.Files(1).Training), parse(t, example.Files(2).Training)
	outcome := slices.Index(past[0], example.Target)
	past[0][outcome] = "finding"
	for i, row := range current {
		current[i] = slices.Delete(row, outcome, outcome+1)
	}
	page.useModel("heart")
	page.openFile(write(t, "past.csv", encode(t, past)))
	page.press("Edit: cholesterol")
	page.fill("Multiply by", "1.1")
	page.sees(".onward", "whether your file has the outcome")
	page.choose("Outcome column", "finding")
	page.confirmMatch()
	page.predictAndValidate("Send 400 rows")

	page.press("2Data")
	page.openFile(write(t, "current.csv", encode(t, current)))
	page.confirmMatch()
	page.press("Send 400 rows")
	page.sees("main", "400 rows predicted", validated)
	page.press("Open the report")
	page.sees(".heading", "past.csv")

	page.press("3Columns")
	page.press("Edit: cholesterol")
	page.focus("Multiply by")
	page.until(`document.activeElement.value === "1.1"`)
	page.fill("Multiply by", "0.9")
	page.confirmMatch()
	page.press("Send 400 rows")
	page.sees("main", "400 rows predicted", notValidated)
}

func (p *tab) predictAndValidate(button string) {
	p.t.Helper()
	p.press(button)
	p.sees("main", "rows predicted", notValidated)
	p.press("Validate with this file")
	p.reaches("use-validation")
}

// holdBack keeps the training journey's calls of an operation waiting until they are released.
func (p *tab) holdBack(operation string) (release func()) {
	p.t.Helper()
	evaluate[any](p, `import("./web/state/training.js").then(({training: {workspace}}) => {
		const {module} = workspace, held = new Promise((resolve) => window.release = resolve);
		workspace.module = {call: async (operation, ...rest) => (operation === %s && await held, module.call(operation, ...rest))};
		return 0;
	})`, operation)
	return func() { evaluate[any](p, "release(), 0") }
}

// The words of the earlier event would now give the opposite answer.
func TestAFieldInFocusFollowsTheChoicesUntilItIsTypedIn(t *testing.T) {
	t.Parallel()
	page := open(t, startBrowser(t), serveStaticCopy(t))
	page.prepareExample()
	page.settle()
	page.press("2Outcome")
	page.pick("Which value is the event?", "no")
	page.press("Continue")
	release := page.holdBack("verbalizer")
	page.confirmColumns()
	page.focus("Words for “no”")
	evaluate[any](page, "document.activeElement.select(), 0")
	release()
	page.until(`document.activeElement.value.startsWith("Yes")`)

	page.do(chromedp.KeyEvent("Sure,  "))
	page.settle()
	if text := evaluate[string](page, "document.activeElement.value"); text != "Sure,  " {
		t.Errorf("what was typed over the selection became %q", text)
	}
}

func TestAFileThatIsSlowToLoadUndoesNoLaterChoice(t *testing.T) {
	t.Parallel()
	page := open(t, startBrowser(t), serveStaticCopy(t))
	page.upload("Choose a file", write(t, "a.csv", example.Files(1).Training))
	page.loadChoices(`{"target": "heart_disease"}`)
	for _, way := range []struct{ button, operation, column string }{{"Load choices", "settings", "smoker"}, {"Choose a file", "identify", "age"}} {
		release := page.holdBack(way.operation)
		page.upload(way.button, write(t, "later.json", []byte(`{"target": "heart_disease", "exclude": ["sex"]}`)))
		page.press("3Columns")
		page.press("Edit: " + way.column)
		page.press("Leave this column out")
		release()
		page.sees("main[aria-busy=false]", "changed a choice while it was being read")
		page.goTo("1Data", "build-data")
		page.sees(".choices", "Left out: "+way.column)
	}
}
