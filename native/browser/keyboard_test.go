//go:build integration

package browser

import (
	"strings"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// The tests work the page by keyboard alone, and find each control by the name that a user sees.

// focusedName waits for the page to be drawn, and names the control that has the focus.
const focusedName = `new Promise(requestAnimationFrame).then(() =>
	document.activeElement.matches("button, input, select, summary") ? user.nameOf(document.activeElement) : "")`

// focus goes to the next control whose name begins so.
func (p *tab) focus(name string) {
	p.t.Helper()
	if !p.byTab {
		evaluate[chromedp.Void](p, "user.focus(%s).then(() => {})", name)
		return
	}
	const mostStops = 400
	for range mostStops {
		if strings.HasPrefix(evaluate[string](p, focusedName), name) {
			return
		}
		p.do(chromedp.KeyEvent(kb.Tab))
	}
	p.t.Fatalf("the Tab key does not reach %q on a page that reads:\n%s", name, p.text("body"))
}

// press works a button, a tick box or a fold.
func (p *tab) press(name string) {
	p.t.Helper()
	p.focus(name)
	p.do(chromedp.KeyEvent(" "))
}

// fill replaces a field's text.
func (p *tab) fill(name, text string) {
	p.t.Helper()
	p.focus(name)
	p.do(chromedp.KeyEvent("a", chromedp.KeyModifiers(chromedp.ModifierCtrl)), chromedp.KeyEvent(kb.Backspace+text))
}

// choose picks from a list with the arrow keys.
func (p *tab) choose(name, option string) {
	p.t.Helper()
	p.focus(name)
	distance := evaluate[int](p, `[...document.activeElement.options].map(({text}) => text).indexOf(%s) -
		document.activeElement.selectedIndex`, option)
	p.do(chromedp.KeyEvent(strings.Repeat(kb.ArrowDown, max(distance, 0)) + strings.Repeat(kb.ArrowUp, max(-distance, 0))))
	p.until(`document.activeElement.selectedOptions[0].text === %s`, option)
}

// pick moves a group of radio buttons to an option.
func (p *tab) pick(group, option string) {
	p.t.Helper()
	p.focus(group)
	p.wait(option, func() bool {
		p.do(chromedp.KeyEvent(kb.ArrowRight))
		return strings.HasPrefix(evaluate[string](p, focusedName), group+": "+option)
	})
}

// upload stands in for the system's file chooser.
func (p *tab) upload(name, path string) {
	p.t.Helper()
	p.focus(name)
	p.do(chromedp.SetUploadFiles(chromedp.JSPath("document.activeElement"), []string{path}))
}

func (p *tab) escape() {
	p.t.Helper()
	p.do(chromedp.KeyEvent(kb.Escape))
	p.until(`!document.querySelector("dialog")`)
}

// tick sets a tick box, unless it is set. An edit that is still under way could clear it.
func (p *tab) tick(name string) {
	p.t.Helper()
	p.settle()
	if p.focus(name); !evaluate[bool](p, "document.activeElement.checked") {
		p.press(name)
	}
}
