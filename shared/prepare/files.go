package prepare

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"maps"
	"math"
	"slices"

	"lbc/shared/binned"
	"lbc/shared/internal/match"
	"lbc/shared/internal/twins"
	"lbc/shared/table"
)

// File is one of several tables to train on.
type File struct {
	// Name is that of its centre, unless Settings.Centre is one of its columns.
	Name     string
	Source   *Source
	Settings Settings
}

// ForCentres is ForTraining on several hospitals' files. Their columns are matched and checked as at a
// new site, and one that a file lacks is empty there. Notices and stops begin with their file's name.
func ForCentres(files []File) (*Result, error) {
	if len(files) == 0 {
		return nil, errors.New("there is no table to train on")
	}
	all := make([]*chosen, len(files))
	for i, file := range files {
		if slices.ContainsFunc(files[:i], func(other File) bool { return table.ValueKey(other.Name) == table.ValueKey(file.Name) }) || file.Name == "" {
			return nil, errors.New("each table needs a name of its own, which becomes its centre's")
		}
		err := file.checkJoinsApart(files, i)
		if err != nil {
			return nil, err
		}
		if all[i], err = file.Source.choose(file.ownSettings(files), nil, nil); err != nil {
			return nil, err
		}
		all[i].name = file.Name
	}
	// The classes are read from the first file, which must not be one without events.
	if lead := slices.IndexFunc(all, (*chosen).hasClasses); lead > 0 {
		all = slices.Concat(all[lead:lead+1], all[:lead], all[lead+1:])
	}
	drafts, err := draftTraining(all...)
	stop, stopped := errors.AsType[*Stop](err)
	if err != nil && !stopped {
		return nil, err
	}
	var problems []Notice
	for i, f := range all {
		if problems = append(problems, inFile(f.name, f.log.problems)...); !stopped {
			problems = append(problems, inFile(f.name, drafts[i].Pending)...)
		}
	}
	switch {
	case stopped:
		return nil, &Stop{Problems: problems, Review: stop.Review}
	case problems != nil:
		return nil, &Stop{Problems: problems, Review: drafts[0].Review}
	}
	return assemble(drafts)
}

// checkJoinsApart keeps one hospital's results from going to another's patient of the same number.
func (f File) checkJoinsApart(files []File, earlier int) error {
	plan := func(file File) table.Plan {
		own := file.ownSettings(files)
		return table.Plan{Key: own.ID, Centre: own.Centre, Joined: file.Source.joined}
	}
	for _, other := range files[:earlier] {
		if name := f.Source.table.Confuses(plan(f), other.Source.table, plan(other)); name != "" {
			return fmt.Errorf("%s is joined to both %s and %s, which have IDs in common, so patients would get each other's results: "+
				"give each table its own (--join %[2]s:FILE --join %[3]s:FILE)", name, other.Name, f.Name)
		}
	}
	return nil
}

// ownSettings drops the choices about columns that only other files have.
func (f File) ownSettings(files []File) Settings {
	others := func(name string) bool {
		return !f.Source.Has(name) && !hasName(slices.Collect(maps.Values(f.Settings.Rename)), name) &&
			slices.ContainsFunc(files, func(other File) bool { return other.Source.Has(name) })
	}
	s := f.Settings
	for _, name := range []*string{&s.ID, &s.Centre} {
		if others(*name) {
			*name = ""
		}
	}
	s.Exclude, s.Keep = slices.DeleteFunc(slices.Clone(s.Exclude), others), slices.DeleteFunc(slices.Clone(s.Keep), others)
	s.Rename, s.Columns = maps.Clone(s.Rename), maps.Clone(s.Columns)
	maps.DeleteFunc(s.Rename, func(name, _ string) bool { return others(name) })
	maps.DeleteFunc(s.Columns, func(name string, _ ColumnSettings) bool { return others(name) })
	return s
}

func (f *chosen) hasClasses() bool {
	target := f.find(f.settings.Target)
	return target != nil && len(target.categories(target.settings.Missing).candidates) > 1
}

// matchFiles returns the variables of all the files, and stops those that do not fit together.
func matchFiles(sources []*screened) (variables []variable) {
	for _, s := range sources {
		for _, c := range s.undecided() {
			// An empty column has no kind, and must not lend that to another file's.
			if len(sources) > 1 && c.Kind == table.Empty {
				s.log.assign(c, Unused, reasonEmptyHere)
			}
		}
		s.match(variables)
		variables = append(variables, s.claim(Predictor)...)
	}
	if len(sources) == 1 {
		return variables
	}
	for _, v := range variables {
		v.compareParts()
	}
	for i, s := range sources {
		if i > 0 && sources[0].outcomes != nil {
			s.checkCoding(sources[0].name)
		}
		s.reportLacking(variables)
	}
	return variables
}

// checkCoding stops an outcome with values that are neither another's classes nor a way to say unknown.
func (s *screened) checkCoding(other string) {
	if s.target == nil {
		if s.model == nil && len(s.log.problems) == 0 {
			s.log.stop(outcomeNotHere(s.goal.Name))
		}
		return
	}
	read, own := s.Source.outcomes.value, s.target.categories(s.target.settings.Missing)
	if read == nil || read.strangers == 0 {
		return
	}
	strange := own.texts()
	for row, code := range own.codes {
		if code >= 0 && read.labels[row] != binned.Unlabelled {
			strange[code] = ""
		}
	}
	if strange = slices.DeleteFunc(strange, func(value string) bool { return value == "" || isUnknownOutcome(value) }); len(strange) > 0 {
		s.log.stop(codedDifferently(s.target, strange, s.goal.Classes, other))
	}
}

// compareParts takes each file's column to the first one's as to a model's. A first one with too few
// values to compare with makes way for the fullest.
func (v variable) compareParts() {
	if len(v.parts) < 2 {
		return
	}
	filled := func(p part) int { return p.from.table.Rows - countEmpty(p.Column, p.from.table.Rows) }
	if filled(v.parts[0]) < binned.MinSiteRows {
		slices.SortStableFunc(v.parts, func(a, b part) int { return filled(b) - filled(a) })
	}
	first := v.parts[0]
	fixed := fitLevels(v.parts[:1]).column
	if len(fixed.Levels) < 2 {
		return
	}
	l := &levelled{variable: variable{frozen: &fixed, frozenRows: len(first.from.rows)}, fit: &fit{column: fixed}}
	for _, other := range v.parts[1:] {
		p, log := placed{other, l.read(other), l}, other.from.log
		if p.cells == nil {
			continue
		}
		// What a new site is told of warnings and unfamiliar values is not true of training rows.
		notices, problems := len(log.notices), len(log.problems)
		p.compare()
		log.notices = log.notices[:notices]
		for i := problems; i < len(log.problems); i++ {
			log.problems[i] = against(first.from.name, log.problems[i])
		}
		if len(log.problems) == problems && fixed.Kind == binned.Category && p.unfamiliar >= binned.MinPatients && fixed.Pool() < 0 {
			log.note(ownValues(p.choice, p.unfamiliar, first.from.name))
		}
	}
}

// reportLacking names the other files' columns that this one lacks, and those that it may call otherwise.
func (s *screened) reportLacking(variables []variable) {
	var lacking, alone []variable
	shared := 0
	for _, v := range variables {
		switch has := slices.ContainsFunc(v.parts, func(p part) bool { return p.from == s }); {
		case !has:
			lacking = append(lacking, v)
		case len(v.parts) == 1:
			alone = append(alone, v)
		default:
			shared++
		}
	}
	var names []string
	var renames []Way
	for i, likely := range match.Likely(namesOf(lacking), namesOf(alone)) {
		if names = append(names, lacking[i].parts[0].name); likely >= 0 {
			renames = append(renames, renameWay(alone[likely].parts[0].choice, &binned.Column{Name: names[i]}))
		}
	}
	if shared == 0 {
		s.log.stop(nothingShared(names, renames))
	} else if names != nil {
		s.log.note(learntFromOthers(names).offer(renames...))
	}
}

// checkPatientsApart stops a file that has patients of an earlier one.
func checkPatientsApart(sources []*screened, columns []*levelled) {
	for i, s := range sources {
		for _, earlier := range sources[:i] {
			var here, there []placed
			for _, l := range inUse(columns) {
				p, isHere := l.in(s)
				if other, isThere := l.in(earlier); isHere && isThere {
					here, there = append(here, p), append(there, other)
				}
			}
			if here == nil || s.outcomes == nil || earlier.outcomes == nil {
				continue
			}
			if own, others := s.marks(here), earlier.marks(there); twins.Shared(others, own) || twins.SharedByKey(earlier.byKey(others), s.byKey(own)) {
				s.log.stop(samePatients(earlier.name))
			}
		}
	}
}

// firstRows returns each patient's first prepared row.
func (s *screened) firstRows() (rows []int) {
	for i, row := range s.rows {
		if s.patients == nil || s.patients[i] == len(rows) {
			rows = append(rows, row)
		}
	}
	return rows
}

// marks hashes each patient's outcome and exact values.
func (s *screened) marks(columns []placed) (marks []uint64) {
	var text []byte
	for _, row := range s.firstRows() {
		text = append(text[:0], byte(s.outcomes.labels[row]))
		for _, p := range columns {
			value := float64(p.cells[row])
			if p.values != nil && p.cells[row] >= 0 {
				value = p.values[row]
			}
			// Single precision forgives how a number was written out.
			text = binary.LittleEndian.AppendUint32(text, math.Float32bits(float32(value)))
		}
		hash := fnv.New64a()
		_, _ = hash.Write(text)
		marks = append(marks, hash.Sum64())
	}
	return marks
}

// byKey returns the marks by the patients' identifier, if the file has one.
func (s *screened) byKey(marks []uint64) map[string]uint64 {
	key := s.id
	if key == nil && len(s.identity.keys) > 0 {
		key = s.byHeader(s.identity.keys[0])
	}
	if key == nil {
		return nil
	}
	keyed := map[string]uint64{}
	for i, row := range s.firstRows() {
		keyed[key.Text(row)] = marks[i]
	}
	return keyed
}
