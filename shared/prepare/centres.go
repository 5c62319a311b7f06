package prepare

import (
	"fmt"
	"math"
	"slices"

	"lbc/shared/binned"
	"lbc/shared/card"
	"lbc/shared/internal/binning"
	"lbc/shared/internal/match"
	"lbc/shared/table"
)

// centreHeader names the centres' column where no file has one.
const centreHeader = "centre"

// centre is the rows that one file has of one hospital.
type centre struct {
	name string
	from *screened
	// rows are the file's, among those that are prepared.
	rows     []int
	patients int
}

// chooseCentre finds the column that says which centre a row comes from. Beside a model, the settings
// may name one of its centres instead.
func (f *chosen) chooseCentre() {
	name := f.settings.Centre
	switch known := f.knownCentres(); {
	case f.model == nil && name != "":
		f.centre = f.named(name, "tell the centres apart", true)
	case name != "" && f.find(name) != nil:
		f.centre = f.find(name)
	case known != nil && (name == "" || sameName(name, known.Name)):
		f.centre = f.find(known.Name)
	case name != "" && (known == nil || indexOfValue(namedValues(known), name) < 0):
		f.log.stop(noSuchCentre(name, known))
	}
	if f.centre != nil && f.log.fate(f.centre).role != "" {
		f.centre = nil
	}
	if f.centre != nil {
		f.log.assign(f.centre, Centre, reasonCentre)
	}
}

// knownCentres returns the model's column of centres, or nil.
func (f *chosen) knownCentres() *binned.Column {
	if f.model == nil || f.model.Schema.Centre() < 0 {
		return nil
	}
	return &f.model.Schema.Columns[f.model.Schema.Centre()]
}

// placeAtCentres gives each of the file's rows its centre among the model's, or none.
func (s *screened) placeAtCentres() {
	known := s.knownCentres()
	if known == nil {
		return
	}
	if s.centre == nil {
		named := binned.Cell(indexOfValue(namedValues(known), s.settings.Centre))
		s.centres = slices.Repeat([]binned.Cell{named}, s.table.Rows)
	} else {
		s.centres = s.centre.categoryCells(known, false)
	}
	elsewhere := 0
	for row, cell := range s.centres {
		if cell < 0 {
			s.centres[row], elsewhere = binned.Missing, elsewhere+1
		}
	}
	if elsewhere > 0 && !s.form && !s.learning {
		s.log.note(averageBaseline(known, elsewhere))
	}
}

// centresOf splits the files' rows by centre. One file that names none has none.
func centresOf(sources []*screened) (centres []centre) {
	for _, s := range sources {
		if s.centre == nil {
			if len(sources) > 1 {
				centres = append(centres, centre{s.name, s, s.rows, s.patientCount()})
			}
			continue
		}
		read := s.centre.categories(s.centre.settings.Missing)
		own, met := make([]centre, len(read.candidates)), map[[2]int]bool{}
		for i, row := range s.rows {
			code, patient := int(read.codes[row]), i
			if s.patients != nil {
				patient = s.patients[i]
			}
			if code < 0 {
				continue
			}
			c := &own[code]
			if c.name, c.from, c.rows = read.candidates[code].Value, s, append(c.rows, row); !met[[2]int{code, patient}] {
				met[[2]int{code, patient}], c.patients = true, c.patients+1
			}
		}
		centres = append(centres, slices.DeleteFunc(own, func(c centre) bool { return c.rows == nil })...)
	}
	return centres
}

// vetCentres leaves out what only describes a centre, and stops where centres seem to record differently.
func vetCentres(sources []*screened, columns []*levelled) {
	centres := centresOf(sources)
	if len(sources) == 1 && sources[0].centre == nil {
		sources[0].suggestCentre(columns)
	}
	if len(centres) < 2 {
		return
	}
	for _, l := range inUse(columns) {
		if l.describesCentres(centres) {
			l.leaveOut(func(*choice) omission { return omission{role: Excluded, reason: reasonDescribesCentres} })
		}
		for _, p := range l.placements() {
			if p.values != nil && p.from.centre != nil && p.fate().role.leaves() {
				p.compareCentres(centres)
			}
		}
	}
	checkEvents(centres)
}

// suggestCentre points out a predictor that looks as if tables had been stacked.
func (s *screened) suggestCentre(columns []*levelled) {
	words := []string{"centre", "center", "hospital", "site", "country", "region", "clinic", "institution"}
	for _, l := range inUse(columns) {
		if name := table.Words(l.column.Name); len(name) == 1 && slices.Contains(words, name[0]) {
			s.log.note(looksLikeCentre(l.parts[0].choice))
		}
	}
}

// describesCentres reports a column in which no centre has two levels, although one could.
func (l *levelled) describesCentres(centres []centre) bool {
	telling := false
	for _, c := range centres {
		p, ok := l.in(c.from)
		if !ok {
			continue
		}
		cells := slices.DeleteFunc(binned.Pick(p.cells, c.rows), func(cell binned.Cell) bool { return cell < 0 })
		if p.keep || len(slices.Compact(cells)) > 1 {
			return false
		}
		telling = telling || c.patients >= binned.MinPatients
	}
	return telling
}

// compareCentres holds the numbers of a file's larger centres against those of its largest.
func (p placed) compareCentres(centres []centre) {
	var names []string
	var spreads []*binning.Distribution
	largest := 0
	for _, c := range centres {
		if c.from != p.from {
			continue
		}
		if spread := binning.Distribute(binned.Pick(p.values, c.rows), nil); spread.Rows() >= binned.MinSiteRows {
			if names, spreads = append(names, c.name), append(spreads, spread); spread.Rows() > spreads[largest].Rows() {
				largest = len(spreads) - 1
			}
		}
	}
	if len(spreads) < 2 || p.accepted() {
		return
	}
	usual := binned.Column{Kind: binned.Number, Range: spreads[largest].Range()}
	usual.Cuts, usual.Levels = spreads[largest].Levels(binning.Words(DefaultBins), nil, spreads[largest].Rows())
	for i, spread := range spreads {
		if i != largest && match.Numbers(&usual, spread).Gross {
			p.from.log.stop(problemWithWaysOn(centresDifferInUnit(p.choice, names[i], names[largest])))
			return
		}
	}
}

// checkEvents stops at a centre with one outcome only, if the others' rate makes that hard to believe.
func checkEvents(centres []centre) {
	const chance = 1e-3
	if slices.ContainsFunc(centres, func(c centre) bool { return c.from.outcomes == nil }) {
		return
	}
	goal := centres[0].from.goal
	counts, rows := make([]int, len(goal.Classes)), 0
	for _, c := range centres {
		for _, row := range c.rows {
			counts[c.from.outcomes.labels[row]]++
		}
		rows += len(c.rows)
	}
	for _, c := range centres {
		labels := slices.Compact(binned.Pick(c.from.outcomes.labels, c.rows))
		if len(labels) > 1 || c.patients < binned.MinPatients {
			continue
		}
		elsewhere := float64(counts[labels[0]]-len(c.rows)) / float64(rows-len(c.rows))
		if s := c.from; math.Pow(elsewhere, float64(c.patients)) < chance/float64(len(centres)) && !s.target.accept {
			s.log.stop(oneOutcomeDoubted(oneOutcome(s.target, c, goal, labels[0]), s.target))
		} else {
			s.log.note(oneOutcomeKept(oneOutcome(s.target, c, goal, labels[0])))
		}
	}
}

// assemble finishes the drafts as one training table, with a column of centres if they have any.
func assemble(drafts []*Draft) (*Result, error) {
	results, sources := make([]*Result, len(drafts)), make([]*screened, len(drafts))
	for i, draft := range drafts {
		results[i], sources[i] = draft.Finish(), draft.source
	}
	if len(drafts) == 1 && sources[0].centre == nil {
		return results[0], results[0].Table.CheckTraining()
	}
	whole, header := stackResults(results, sources), centreHeader
	starts := map[*screened]int{}
	for i, start := 0, 0; i < len(sources); i, start = i+1, start+sources[i].table.Rows {
		if starts[sources[i]] = start; sources[i].centre != nil {
			header = sources[i].centre.name
		}
	}
	centres, patients := centresOf(sources), map[string]int{}
	for _, c := range centres {
		patients[table.ValueKey(c.name)] += c.patients
	}
	var names []string
	levels, cells := map[string]binned.Cell{}, slices.Repeat([]binned.Cell{binned.Missing}, whole.Review.Rows)
	for _, c := range centres {
		key := table.ValueKey(c.name)
		if patients[key] < binned.MinPatients {
			continue
		}
		if _, met := levels[key]; !met {
			levels[key], names = binned.Cell(len(names)), append(names, c.name)
		}
		for _, row := range c.rows {
			cells[starts[c.from]+row] = levels[key]
		}
	}
	if len(names) == 0 || len(names) > binned.MaxLevels {
		return nil, &Stop{Problems: []Notice{unfitCentres(len(names))}, Review: whole.Review}
	}
	whole.Table = whole.Table.WithCentres(header, names, binned.Pick(cells, whole.Order))
	whole.Review.Notices = append(whole.Review.Notices, centresFound(names, len(whole.Order)-len(slices.Concat(whole.Table.ByCentre()...))))
	whole.keepRows(sortRows(whole.Table))
	return whole, whole.Table.CheckTraining()
}

// stackResults joins the files' results as if the files followed each other.
func stackResults(results []*Result, sources []*screened) *Result {
	if len(results) == 1 {
		return results[0]
	}
	whole := &Result{Review: Review{Target: results[0].Review.Target, Question: results[0].Review.Question}}
	var tables []*binned.Table
	for i, result := range results {
		before := len(whole.Order)
		for row, inFile := range result.Order {
			if result.Patients != nil {
				row = result.Patients[row]
			}
			whole.Order, whole.Patients = append(whole.Order, whole.Review.Rows+inFile), append(whole.Patients, before+row)
		}
		tables, whole.HeldBack = append(tables, result.Table), union(whole.HeldBack, nil, result.HeldBack, table.HeaderKey)
		whole.Review.Rows, whole.Review.Used = whole.Review.Rows+result.Review.Rows, whole.Review.Used+result.Review.Used
		whole.Review.Columns = append(whole.Review.Columns, result.Review.Columns...)
		whole.Review.Notices = append(whole.Review.Notices, inFile(sources[i].name, result.Review.Notices)...)
	}
	whole.Table, _ = binned.Stack(tables)
	whole.Labels = whole.Table.Labels
	return whole
}

// keepRows leaves the given rows of the table, in that order.
func (r *Result) keepRows(rows []int) {
	r.Table, r.Order, r.Labels = r.Table.Select(rows), binned.Pick(r.Order, rows), binned.Pick(r.Labels, rows)
	r.Patients, r.Warnings, r.Times = renumber(binned.Pick(r.Patients, rows)), binned.Pick(r.Warnings, rows), binned.Pick(r.Times, rows)
}

// ForLearning prepares a hospital's rows for a model or a study to learn from: those with an outcome,
// on the model's columns and any new ones.
func (s *Source) ForLearning(model *card.Model, settings Settings) (*Result, error) {
	draft, err := s.DraftForLearning(model, settings)
	if err != nil {
		return nil, err
	}
	return draft.Finish(), nil
}

// DraftForLearning is the cheap part of ForLearning.
func (s *Source) DraftForLearning(model *card.Model, settings Settings) (*Draft, error) {
	if err := model.Check(); err != nil {
		return nil, err
	}
	if settings.Centre != "" && s.Has(settings.Centre) {
		return nil, fmt.Errorf("a table that a model or a study learns from is one centre's, so the column %q cannot tell centres apart: "+
			"give each centre's rows as a file of their own", settings.Centre)
	}
	settings.SendOutcomes, settings.Centre = true, ""
	file, err := s.choose(settings, model, nil)
	if err != nil {
		return nil, err
	}
	screened := screenForModel(file)
	screened.learning = true
	screened.checkCoding(owner(&binned.Column{}))
	if screened.outcomes != nil {
		if labels := slices.DeleteFunc(slices.Clone(screened.outcomes.labels), func(label int) bool { return label < 0 }); len(slices.Compact(labels)) == 1 {
			screened.log.stop(noEventsToLearnFrom(screened.target, screened.goal, labels[0]))
		}
	}
	draft, err := screened.draftForModel()
	// Only a study's card has no hash. The review shares these lists.
	for _, notices := range [][]Notice{screened.log.notices, screened.log.problems} {
		for i := range notices {
			notices[i] = inLearning(notices[i], model.Hash == "")
		}
	}
	return draft, err
}

// forLearning drops what training cannot use.
func (r *Result) forLearning() {
	r.keepRows(r.Table.LabelledRows())
	r.Table = r.Table.Settled()
	r.keepRows(sortRows(r.Table))
	r.Review.Used = len(r.Order)
}
