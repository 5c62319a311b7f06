//go:build integration

package browser

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"lbc/shared/example"
	"lbc/shared/prepare"
)

func TestChoicesOutliveASheetAReloadAndTheirDictionary(t *testing.T) {
	t.Parallel()
	page := open(t, startBrowser(t), serveStaticCopy(t))
	files := map[string][]byte{
		"wards.xlsx":  workbook(t, parse(t, example.Files(1).Training), parse(t, example.Files(2).Training)),
		"meaning.csv": []byte("name,description,role\nsmoker,smokes,ignore\n"),
	}
	page.drop(files)
	page.sees("main", "wards.xlsx", "400 rows", "meaning.csv")
	page.loadChoices(`{"target": "heart_disease", "exclude": ["sex"]}`)
	page.sees(".choices", "Left out: sex")
	page.choose("Sheet", "Sheet2")
	page.goTo("3Columns", "build-columns")
	page.confirmColumns()
	page.fill("Words for “yes”", "Yes, true")
	prepared := page.saves("Save the prepared table")
	if bytes.Contains(prepared, []byte(`"sex"`)) || bytes.Contains(prepared, []byte("smoke")) {
		t.Errorf("a column that was held back is in %.2000s", prepared)
	}

	page.reload()
	page.sees(".choices", "Left out: sex", "Sheet2", "yes → Yes, true")
	if stored := evaluate[string](page, "JSON.stringify([sessionStorage, localStorage])"); strings.Contains(stored, "SYNTHETIC") || strings.Contains(stored, "wards") {
		t.Errorf("something of the file is stored: %s", stored)
	}
	page.inspect("31-reloaded")
	page.drop(map[string][]byte{"wards.xlsx": files["wards.xlsx"]})
	page.sees("[role=alert]", "meaning.csv")
	page.until(`!document.querySelector(".onward")`)
	page.upload("Add a dictionary", write(t, "meaning.csv", files["meaning.csv"]))
	page.goTo("3Columns", "build-columns")
	page.confirmColumns()
	if !bytes.Equal(prepared, page.saves("Save the prepared table")) {
		t.Error("after the reload, another table is prepared")
	}
	page.press("Your choices")
	page.inspect("32-choices")
	if saved := must(prepare.ParseSettings(page.saves("Save my choices")))(t); !slices.Equal(saved.Answers["yes"], []string{"Yes", "true"}) {
		t.Errorf("the saved choices lack the answer words: %+v", saved)
	}

	// Back closes the dialog, and stays.
	evaluate[any](page, "history.back(), 0")
	page.until(`!document.querySelector("dialog")`)
	page.reaches("build-check")
}

func TestTypedTextIsReadOrRefused(t *testing.T) {
	t.Parallel()
	page := open(t, startBrowser(t), serve(t).link())
	page.prepareExample()
	page.press("Technical settings")
	page.fill("Epochs", "1.5")
	page.sees(".refusal", "whole number")
	page.press("Send 400 rows and train")
	page.until(`document.activeElement.value === "1.5"`)
	page.fill("Epochs", "5000")
	page.sees("[role=alert]", "at most 1000")
	page.fill("Epochs", "2")
	page.sees("main", "Technical settings (1 changed)")
	page.sentNoTable()

	page.fill("Words for “yes”", "Yes")
	page.fill("Words for “no”", "No")
	page.press("2Outcome")
	page.pick("Which value is the event?", "no")
	page.until(`document.querySelector(".preview") && !document.querySelector(".preview").innerText.includes(%s)`, example.Question)
	page.press("Continue")

	// On its way to a number that could mean two things, this passes through 1.2.
	const card = `[data-column="cholesterol"]`
	page.press("Edit: cholesterol")
	page.fill("Cut point 1", "200")
	page.fill("Word for level 1", "fine")
	page.fill("Cut point 1", "1,200")
	page.sees(card, "type 1200 or 1.200", "under 200")
	page.fill("Numbers that mean", "-1,999")
	page.sees(card, "semicolons")
	page.inspect("33-refused")
	page.fill("Numbers that mean", "-1; 999")
	page.fill("Cut point 1", "200")
	page.press("Add a level")
	page.sees(card+" .levels", "fine", "very high")
	page.press("Your choices")
	page.sees(".choices", "not measured -1, 999")
	page.escape()

	page.confirmColumns()
	page.focus("Words for “no”")
	page.until(`document.activeElement.value.startsWith("Yes")`)
}
