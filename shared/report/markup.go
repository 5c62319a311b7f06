package report

import (
	_ "embed"
	"fmt"
	"strings"

	"maragu.dev/gomponents"
)

// The reports are built from nodes, since html/template has the linker keep every method of the page's module.

type node = gomponents.Node

//go:embed report.css
var styles string

// el makes an element from its name and any classes, as in "p.note".
func el(selector string, children ...any) node {
	name, classes, _ := strings.Cut(selector, ".")
	return gomponents.El(name, when(classes != "", attr("class", strings.ReplaceAll(classes, ".", " "))), group(children...))
}

// group takes nodes as they are, and prints anything else as text, which is escaped.
func group(children ...any) node {
	nodes := make(gomponents.Group, len(children))
	for i, child := range children {
		switch child := child.(type) {
		case nil:
		case node:
			nodes[i] = child
		default:
			nodes[i] = gomponents.Text(fmt.Sprint(child))
		}
	}
	return nodes
}

func attr(name string, value any) node {
	return gomponents.Attr(name, fmt.Sprint(value))
}

func when(condition bool, children ...any) node {
	return gomponents.If(condition, group(children...))
}

func either(condition bool, yes, no any) node {
	if condition {
		return group(yes)
	}
	return group(no)
}

// with shows what a value makes, unless it is nil.
func with[T any](value *T, show func(*T) node) node {
	if value == nil {
		return nil
	}
	return show(value)
}

func each[T any](values []T, show func(T) node) node {
	return gomponents.Map(values, show)
}

func items(texts []string) node {
	return each(texts, func(text string) node { return el("li", text) })
}

// drawing takes what package plot has drawn, which escapes its own text.
func drawing(svg string) node {
	return gomponents.Raw(svg)
}

// document needs no other file. It has no script, and one style element whose rules all lie under .lbc-report.
func document(title string, parts ...any) (string, error) {
	var text strings.Builder
	err := group(gomponents.Raw("<!DOCTYPE html>\n"), el("html", attr("lang", "en"),
		el("head",
			el("meta", attr("charset", "utf-8")),
			el("meta", attr("name", "viewport"), attr("content", "width=device-width, initial-scale=1")),
			el("title", title), el("style", gomponents.Raw(styles))),
		el("body", el("article.lbc-report", parts...))), "\n").Render(&text)
	return text.String(), err
}

func section(heading string, children ...any) node {
	return group(el("section", el("h2", heading), group(children...)), "\n")
}

func note(children ...any) node {
	return el("p.note", children...)
}

func cautionList(cautions []string, grave bool) node {
	selector := "section.cautions"
	if grave {
		selector += ".grave"
	}
	return when(len(cautions) > 0, el(selector, el("h2", "Read this first"), el("ul", items(cautions))))
}

// fact is a line of a description list.
func fact(term string, description ...any) node {
	return group(el("dt", term), el("dd", description...), "\n")
}

// scrolling keeps a wide table within reach of a narrow screen and of the keyboard.
func scrolling(table node) node {
	return el("div.scroll", attr("tabindex", 0), table)
}

// head is a table's row of headers. Those that are nil are left out.
func head(headers ...any) node {
	return el("thead", el("tr", each(headers, func(header any) node {
		return when(header != nil, el("th", attr("scope", "col"), header))
	})))
}

// line is a table's row under a header. Cells that are nil are left out.
func line(header any, cells ...any) node {
	return group(el("tr", el("th", attr("scope", "row"), header), each(cells, func(cell any) node {
		return when(cell != nil, el("td", cell))
	})), "\n")
}

// grid is a table whose first row and column are headers.
func grid[Cell any](selector string, rows [][]Cell, header, cell func(Cell) node) node {
	cells := func(row []Cell, show func(Cell) node) (nodes []any) {
		for _, value := range row {
			nodes = append(nodes, show(value))
		}
		return nodes
	}
	return scrolling(el(selector, head(cells(rows[0], header)...),
		el("tbody", each(rows[1:], func(row []Cell) node { return line(header(row[0]), cells(row[1:], cell)...) }))))
}

func textGrid(selector string, rows [][]string) node {
	return grid(selector, rows, gomponents.Text, gomponents.Text)
}

// aside is text with a smaller remark after it.
func aside(text any, remark ...any) node {
	return group(text, " ", el("small", remark...))
}

func (f Figure) node() node {
	return either(f.Interval == "", f.Value, aside(f.Value, f.Interval))
}

func withUnit(name, unit string) node {
	return group(name, when(unit != "", " (", unit, ")"))
}

// bar draws a share after its label.
func bar(label string, share float64) node {
	return group(el("span.share", label), el("svg.bar", attr("height", 10), attr("aria-hidden", true),
		el("rect", attr("width", percent(&share)), attr("height", 10), attr("rx", 2))))
}
