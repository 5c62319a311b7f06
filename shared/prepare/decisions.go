package prepare

import (
	"lbc/shared/card"
	"lbc/shared/table"
)

// decisions returns the settings that a site profile keeps, with what this file and its dictionary
// settled besides. A few rows, or a typed patient, could not settle that again.
func (d *Draft) decisions() *card.Decisions {
	found := Settings{Rename: map[string]string{}, Columns: map[string]ColumnSettings{}}
	for i, p := range d.columns {
		if p.reading == nil {
			continue
		}
		if name := d.schema.Columns[i].Name; !p.asAge() && !sameName(p.Name, name) {
			found.Rename[p.Name] = name
		}
		own := ColumnSettings{Values: p.codeMeanings(), Ticks: p.ticks}
		if p.converted() {
			own.From = p.Unit
		}
		if p.IsListed() {
			own.Listed = p.Item
		}
		if own.Values != nil || own.Ticks != nil || own.From+own.Listed != "" {
			found.Columns[p.Name] = own
		}
	}
	return d.source.settings.With(found).Decisions()
}

// Decisions returns what a site profile keeps of the settings. A Result's have more.
func (s Settings) Decisions() *card.Decisions {
	return &card.Decisions{
		Decimal: s.Decimal, DateOrder: s.DateOrder, Target: s.Target, Centre: s.Centre, AgeAt: s.AgeAt, Recipe: s.Recipe, Time: s.Time, Start: s.Start,
		TimeZone: s.TimeZone, Rename: s.Rename, Exclude: s.Exclude, Keep: s.Keep, Accept: s.Accept, Columns: s.Columns,
	}
}

// codeMeanings returns what the dictionary says of the codes in the file, or nil if it says nothing.
func (p placed) codeMeanings() (meanings map[string]string) {
	if !p.Coded || p.MultiValued {
		return nil
	}
	codes, seen := p.Categories().Codes, map[string]bool{}
	for row, code := range codes {
		cell := p.Text(row)
		if seen[cell] || table.IsMissing(cell) {
			continue
		}
		if seen[cell] = true; code >= 0 && p.Label(cell) == cell {
			continue
		}
		if meanings == nil {
			meanings = map[string]string{}
		}
		if meanings[cell] = ""; code >= 0 {
			meanings[cell] = p.meaning(cell)
		}
	}
	return meanings
}
