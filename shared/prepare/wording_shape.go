package prepare

import (
	"fmt"
	"strings"

	"lbc/shared/table"
	"lbc/shared/table/recipe"
)

func visitText(choice string) string {
	switch choice[strings.LastIndex(choice, "=")+1:] {
	case recipe.EarlierStays:
		return "count only the admissions that had ended by the index time"
	case recipe.SameStay:
		return "count each admission's own codes, if they were known at the index time"
	case recipe.AllVisits:
		return "use all of them, if all were over by the time of prediction"
	default:
		return fmt.Sprintf("use the results of %q", choice)
	}
}

func undecidedShape(e *table.UndecidedError) Notice {
	const mostChoices = 8
	problem := notice(AboutShape, "", "%s", e.Problem)
	offer := func(text, flag, argument string, choice recipe.Recipe) {
		problem = problem.offer(way(text, flag, argument, &Settings{Recipe: choice}))
	}
	for _, choice := range e.Choices[:min(len(e.Choices), mostChoices)] {
		switch e.Question {
		case table.AskKey:
			problem = problem.offer(way(fmt.Sprintf("use %q as the ID", choice), "--id", choice, &Settings{ID: choice}))
		case table.AskAt:
			offer(fmt.Sprintf("use results up to %q", choice), "--at", choice, recipe.Recipe{At: choice})
		case table.AskBaseline:
			offer(fmt.Sprintf("take %q for the baseline, if nothing in it comes after the prediction", choice), "--baseline", choice, recipe.Recipe{Baseline: choice})
		case table.AskVisit:
			offer(visitText(choice), "--visit", choice, recipe.Recipe{Visit: choice})
		default:
			offer(fmt.Sprintf("predict the outcome at %q from the baseline", choice), "--event", choice, recipe.Recipe{Event: choice})
		}
	}
	switch e.Question {
	case table.AskKey:
		problem = problem.offer(way("name a column that all the tables have", "--id", "COLUMN", nil))
	case table.AskAt:
		problem = problem.offer(way("give one date, or a time since the start, for everybody", "--at", "24h", nil))
		offer("use every result, if all were known at the time of prediction", "--at", recipe.NoIndex, recipe.Recipe{At: recipe.NoIndex})
	case table.AskLayout:
		offer("widen it, to a row for each patient and a column for each test", "--layout", recipe.Long, recipe.Recipe{Layout: recipe.Long})
		offer("keep its rows as they are", "--layout", recipe.Rows, recipe.Recipe{Layout: recipe.Rows})
	case table.AskZone:
		problem.Topic = AboutTimeZone
		problem = problem.offer(way("name the hospital's time zone, or UTC if all the times are in that", "--time-zone", "Europe/London", nil))
	case table.AskEvent:
		offer("predict the last outcome that was recorded", "--event", recipe.LastEvent, recipe.Recipe{Event: recipe.LastEvent})
		offer("keep each row as a row", "--event", recipe.EachEvent, recipe.Recipe{Event: recipe.EachEvent})
	}
	return problem
}
