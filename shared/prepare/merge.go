package prepare

import (
	"cmp"
	"maps"
	"slices"

	"lbc/shared/card"
	"lbc/shared/table"
)

// With returns the settings with later ones laid over them: flags over a file, a way on over the
// choices so far, or the user's over a site profile's. Neither is changed.
func (s Settings) With(later Settings) Settings {
	for _, name := range later.Forget {
		s = s.without(name)
	}
	s.Sheet, s.Decimal, s.DateOrder = cmp.Or(later.Sheet, s.Sheet), cmp.Or(later.Decimal, s.Decimal), cmp.Or(later.DateOrder, s.DateOrder)
	s.Encoding, s.HiddenRows = cmp.Or(later.Encoding, s.Encoding), cmp.Or(later.HiddenRows, s.HiddenRows)
	s.Method, s.KAnonymity = cmp.Or(later.Method, s.Method), cmp.Or(later.KAnonymity, s.KAnonymity)
	s.Target, s.Positive, s.Question = cmp.Or(later.Target, s.Target), cmp.Or(later.Positive, s.Positive), cmp.Or(later.Question, s.Question)
	s.ID, s.AgeAt, s.Dictionary = cmp.Or(later.ID, s.ID), cmp.Or(later.AgeAt, s.AgeAt), cmp.Or(later.Dictionary, s.Dictionary)
	s.Time, s.Start, s.Competing = cmp.Or(later.Time, s.Time), cmp.Or(later.Start, s.Start), cmp.Or(later.Competing, s.Competing)
	if s.SkipUntimed = s.SkipUntimed || later.SkipUntimed; later.Horizons != nil {
		s.Horizons = later.Horizons
	}
	if s.Recipe = s.Recipe.With(later.Recipe); later.Joined != nil {
		s.Joined = later.Joined
	}
	s.Centre, s.TimeZone = cmp.Or(later.Centre, s.Centre), cmp.Or(later.TimeZone, s.TimeZone)
	s.Answers = overlay(s.Answers, later.Answers, table.ValueKey, replace)
	s.SendOutcomes, s.Raw, s.FileOrder = s.SendOutcomes || later.SendOutcomes, s.Raw || later.Raw, s.FileOrder || later.FileOrder
	if later.Bins != 0 || later.LevelWords != nil {
		s.Bins, s.LevelWords = later.Bins, later.LevelWords
	}
	s.Rename = overlay(s.Rename, later.Rename, table.HeaderKey, replace)
	// A column goes by its header, or by the name that it was given.
	renamed := map[string]string{}
	for header, name := range s.Rename {
		renamed[table.HeaderKey(header)] = table.HeaderKey(name)
	}
	column := func(name string) string { return cmp.Or(renamed[table.HeaderKey(name)], table.HeaderKey(name)) }
	s.Exclude, s.Keep = union(s.Exclude, later.Keep, later.Exclude, column), union(s.Keep, later.Exclude, later.Keep, column)
	s.Accept, s.HeldBack = union(s.Accept, nil, later.Accept, column), union(s.HeldBack, nil, later.HeldBack, table.HeaderKey)
	s.Columns = overlay(s.Columns, later.Columns, column, overlayColumn)
	return s
}

func overlayColumn(c, later ColumnSettings) ColumnSettings {
	c.Description, c.Unit, c.Kind = cmp.Or(later.Description, c.Description), cmp.Or(later.Unit, c.Unit), cmp.Or(later.Kind, c.Kind)
	c.Ticks, c.QuasiIdentifier = cmp.Or(later.Ticks, c.Ticks), cmp.Or(later.QuasiIdentifier, c.QuasiIdentifier)
	if later.Cuts != nil || later.Words != nil {
		c.Cuts, c.Words = later.Cuts, later.Words
	}
	if later.Factor != 0 || later.Offset != 0 {
		c.Factor, c.Offset, c.From = later.Factor, later.Offset, ""
	}
	c.From, c.Listed = cmp.Or(later.From, c.From), cmp.Or(later.Listed, c.Listed)
	c.Values = overlay(c.Values, later.Values, table.ValueKey, replace)
	c.Missing, c.Real = union(c.Missing, later.Real, later.Missing, decimal), union(c.Real, later.Missing, later.Real, decimal)
	return c
}

func replace[V any](_, later V) V { return later }

// overlay merges the entries whose names have one key, under the earlier name.
func overlay[V any](earlier, later map[string]V, key func(string) string, merge func(earlier, later V) V) map[string]V {
	if len(later) == 0 {
		return earlier
	}
	merged, names := map[string]V{}, map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(earlier)) {
		merged[name], names[key(name)] = earlier[name], name
	}
	for _, name := range slices.Sorted(maps.Keys(later)) {
		under := cmp.Or(names[key(name)], name)
		merged[under] = merge(merged[under], later[name])
	}
	return merged
}

// union returns the earlier items that are neither withdrawn nor repeated, then the added ones.
func union[T any](earlier, withdrawn, added []T, key func(T) string) (items []T) {
	gone := map[string]bool{}
	for _, item := range slices.Concat(withdrawn, added) {
		gone[key(item)] = true
	}
	for _, item := range earlier {
		if !gone[key(item)] {
			items = append(items, item)
		}
	}
	return append(items, added...)
}

// At returns the settings laid over the decisions of a site profile, which may be nil. Open needs
// that for the decimal mark and the date order. ForModel does it by itself.
func (s Settings) At(site *card.Site) Settings {
	if site == nil || site.Decisions == nil {
		return s
	}
	d := site.Decisions
	return Settings{
		Decimal: d.Decimal, DateOrder: d.DateOrder, Target: d.Target, Centre: d.Centre, AgeAt: d.AgeAt, Recipe: d.Recipe, Time: d.Time, Start: d.Start,
		TimeZone: d.TimeZone, Rename: d.Rename, Exclude: d.Exclude, Keep: d.Keep, Accept: d.Accept, Columns: d.Columns,
	}.With(s)
}

// names returns every column that the settings name.
func (s Settings) names() []string {
	names := slices.Concat(slices.Sorted(maps.Keys(s.Rename)), slices.Sorted(maps.Keys(s.Columns)), s.Exclude, s.Keep, s.Accept, []string{s.Target, s.Time, s.Start})
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// without withdraws the choices that stop a file for lacking the named column.
func (s Settings) without(name string) Settings {
	for _, field := range []*string{&s.Target, &s.ID, &s.Time, &s.Start} {
		if sameName(*field, name) {
			*field = ""
		}
	}
	s.Exclude, s.Keep = union(s.Exclude, []string{name}, nil, table.HeaderKey), union(s.Keep, []string{name}, nil, table.HeaderKey)
	return s
}
