package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// sheetEntry is a sheet that has not been read yet.
type sheetEntry struct {
	name   string
	hidden bool
	read   func() (*grid, error)
}

// chooseSheet reads the named sheet, or else the first visible one that holds a table.
func chooseSheet(sheets []sheetEntry, choice string) (*grid, error) {
	if len(sheets) == 1 && sheets[0].name == "" {
		return sheets[0].read()
	}
	var names []string
	for _, entry := range sheets {
		names = append(names, entry.name)
	}
	candidates := slices.DeleteFunc(slices.Clone(sheets), func(s sheetEntry) bool { return s.hidden })
	if choice != "" {
		chosen := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), strings.TrimSpace(choice)) })
		if position, err := strconv.Atoi(choice); chosen < 0 && err == nil {
			chosen = position - 1
		}
		if chosen < 0 || chosen >= len(names) {
			return nil, fmt.Errorf("the workbook has no sheet %q: choose one of %q", choice, names)
		}
		candidates = sheets[chosen : chosen+1]
	}
	best := &grid{}
	for _, entry := range candidates {
		source, err := entry.read()
		if err != nil {
			return nil, fmt.Errorf("sheet %q: %w", entry.name, err)
		}
		source.sheets, source.sheet = names, entry.name
		isTable := len(source.columns) > 1 && len(source.lines) > 1
		if isTable || len(source.lines) > len(best.lines) {
			best = source
		}
		if isTable {
			break
		}
	}
	if len(candidates) > 1 {
		best.notices = []string{otherSheets(best.sheet, names)}
	}
	return best, nil
}

func otherSheets(read string, all []string) string {
	return fmt.Sprintf("Read the sheet %q. The workbook's sheets are %q: choose another by its name.", read, all)
}
