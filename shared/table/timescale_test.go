package table

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestWhatMayBeLaterIsNotUsed(t *testing.T) {
	for times, used := range map[[2]string]bool{
		{"2024-03-10", "2024-03-10"}: true, {"2024-03-10", "2024-03-10 00:01"}: false, {"2024-03-10 08:00", "2024-03-10"}: false,
		{"2024-03-10 08:00", "2024-03-09"}: true, {"2024-03-10T08:00:00+01:00", "2024-03-10T07:30:00Z"}: false,
		{"2024-03-10T08:00:00-05:00", "2024-03-10T12:30:00.5Z"}: true, {"13/03/2024 8:00", "13MAR2024:07:59:00"}: true,
		{"13/03/2024 8:00", "13MAR2024:08:01:00"}: false, {"3/13/2024 1:00 PM", "3/13/2024 12:30 PM"}: true,
		{"2024-03-10 08:00 UTC+9", "10 Mar 2024 07:00:00 GMT"}: false, {"2024-03-10 08:00 GMT-0330", "2024-03-10 11:29:00 UTC"}: true,
		{"2024-03-10 08:00+5:30", "2024-03-10 02:31:00+00"}: false, {"2024-03-10 08:00+5:30", "2024-03-10 02:29:00+00"}: true,
		{"2024-03-10 08:00", "202403100801"}: false, {"2024-01-31 08:00", "45322.3"}: true, {"2024-01-31 08:00", "45322.4"}: false,
	} {
		shaped := mustShape(t, at("seen"), "pid,seen\n1,"+times[0], "pid,test,value,date\n1,x,5,"+times[1])
		if got := shaped.Column("x").Text(0) != ""; got != used {
			t.Errorf("%q: got %v", times, got)
		}
	}
}

func TestAnAfternoonIsNeverReadAsAMorning(t *testing.T) {
	pick := func(morning, afternoon string) (*Table, error) {
		return shape(at("seen"), "pid,seen\n1,2024-03-13 12:00", "pid;test;value;date\n1;x;5;"+morning+"\n1;x;9;"+afternoon)
	}
	for morning, afternoon := range map[string]string{
		"13/03/2024 08:30:00 a. m.": "13/03/2024 09:30:00 p.\u00a0m.", "3/13/24, 8:30\u202fAM": "3/13/24, 9:30\u202fPM", "3/13/24 8:30a": "3/13/24 9:30p",
		"2024/3/13 上午 8:30:00": "2024/3/13 下午 9:30:00", "2024-03-13 오전 8:30": "2024-03-13 오후 9:30", "2024年3月13日 午前8:30": "2024年3月13日 午後9:30",
		"13-MAR-24 08.30.00.000000 AM": "13-MAR-24 09.30.00.000000 PM", "2024-03-13-08.30.00.000000": "2024-03-13-21.30.00.000000",
		"Mar 13 2024  8:30:00:000AM": "Mar 13 2024  9:30:00:000PM", "13/03/2024 08h30": "13/03/2024 21h30", "13.03.2024 8.30 Uhr": "13.03.2024 21.30 Uhr",
		"2024-03-13 08:30:00 EST": "2024-03-13 21:30:00 EST", "202403130830": "20240313213000",
		"Wed Mar 13 08:30:00 CET 2024": "Wed Mar 13 21:30:00 CET 2024",
	} {
		if shaped, err := pick(morning, afternoon); err != nil || shaped.Column("x").Text(0) != "5" {
			t.Errorf("%q and %q give the wrong result, or %v", morning, afternoon, err)
		}
	}
	for afternoon, want := range map[string]string{
		"13/03/2024 9:30 μ.μ.": "line 2: the time of day cannot be read", "2024-03-13 du. 9:30": "line 2: the time of day cannot be read",
		"1710365400": "no date that can be read",
	} {
		_, err := pick(afternoon, afternoon)
		wantError(t, err, want)
	}
}

func TestAResultWithNoTimeOfDayAmongTimedOnesMayBeLater(t *testing.T) {
	const noons = "1,y,1,2024-03-01 12:00\n1,y,1,2024-03-02 12:00\n"
	for _, test := range []struct{ index, results, want string }{
		{"2024-03-10 08:00", "1,x,5,2024-03-09 10:00\n1,x,9,2024-03-10\n" + noons, "5"},
		{"2024-03-10 08:00", "1,x,5,9 March 2024 10:00\n1,x,9,10 March 2024\n" + noons, "5"},
		{"2024-03-10 08:00", "1,x,5,2024-03-09 10:00:00\n1,x,9,2024-03-10 00:00:00\n", "5"},
		{"2024-03-10 08:00", "1,x,5,2024-03-09 10:00:00\n1,x,9,2024-03-10 00:00:00\n" + noons, "9"},
		{"2024-01-31 08:00", "1,x,5,45321.5\n1,x,9,45322\n", "9"},
		{"45322.35", "1,x,5,45321.5\n1,x,9,45322\n1,y,1,45321\n1,y,1,45320\n", "5"},
	} {
		wantEqual(t, mustShape(t, at("seen"), "pid,seen\n1,"+test.index, "pid,test,value,date\n"+test.results).Column("x").Text(0), test.want)
	}
	apart := mustShape(t, at("seen"), "pid,seen\n1,2024-03-10 08:00", "pid,test,value,date,time\n1,x,5,2024-03-10,07:00\n1,x,9,2024-03-10,\n1,y,1,2024-03-01,12:00\n")
	wantEqual(t, apart.Column("x").Text(0), "5")
}

func TestTimesInAnyZonesPickTheSameResult(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"Asia/Tokyo", "America/St_Johns", "Europe/London", "Pacific/Auckland", "UTC"}).Draw(t, "zone")
		zone, _ := LoadZone(name)
		// No clock is put back on these days, which would leave an hour of local time in doubt.
		index := time.Date(2024, time.Month(rapid.SampledFrom([]int{1, 7}).Draw(t, "month")), 15, 0, 7+30*rapid.IntRange(0, 48).Draw(t, "time"), 0, 0, zone)
		spelling := func(of string) func(time.Time) string {
			layout := rapid.SampledFrom([]string{time.DateTime, time.RFC3339, "2006-01-02 15:04:05.000-07:00", "2 Jan 2006 3:04 PM -0700"}).Draw(t, of)
			in := rapid.SampledFrom([]*time.Location{zone, time.UTC}).Draw(t, of+"'s zone")
			if layout == time.DateTime {
				in = zone
			}
			return func(at time.Time) string { return at.In(in).Format(layout) }
		}
		main, write := "pid,seen\n1,"+spelling("index")(index), spelling("result")
		results := fmt.Sprintf("pid,test,value,date\n1,x,5,%s\n1,x,9,%s\n", write(index.Add(-time.Minute)), write(index.Add(time.Minute)))
		plan := at("seen")
		shaped, err := shape(plan, main, results)
		if asked, ok := errors.AsType[*UndecidedError](err); ok && asked.Question == AskZone {
			plan.Zone = name
			shaped, err = shape(plan, main, results)
		}
		if err != nil || shaped.Column("x").Text(0) != "5" {
			t.Fatalf("%v from %s and %s", err, main, results)
		}
	})
}

func TestADateKeepsItsDayInAnyZone(t *testing.T) {
	for zone, results := range map[string]string{
		"America/New_York": "1,x,5,2024-03-04T00:00:00Z\n1,x,9,2024-03-05T00:00:00Z", "Asia/Tokyo": "1,x,5,2024-03-03T15:00:00Z\n1,x,9,2024-03-04T15:00:00Z",
	} {
		plan := at("seen")
		plan.Zone = zone
		wantEqual(t, mustShape(t, plan, "pid,seen\n1,2024-03-05 22:00", "pid,test,value,date\n"+results).Column("x").Text(0), "5")
	}
}

func TestADateThatStandsInForATimeIsOnTheSameClock(t *testing.T) {
	const main = "pid,seen\n1,2024-03-10T08:00:00+09:00"
	const results = "pid,test,value,measurement_date,measurement_datetime\n1,x,5,2024-03-09,\n1,x,9,2024-03-10,2024-03-10T09:00:00+09:00\n1,y,1,2024-03-01,2024-03-01T09:00:00+09:00"
	plan := at("seen")
	_, err := shape(plan, main, results)
	wantError(t, err, `"seen" have a time zone and times in "measurement_date" have none`)
	plan.Zone = "Asia/Tokyo"
	wantEqual(t, mustShape(t, plan, main, results).Column("x").Text(0), "5")
	plan.Zone = "Local"
	_, err = shape(plan, main, results)
	wantError(t, err, "unknown time zone")
}

func FuzzTimes(f *testing.F) {
	f.Add("2024-03-10T08:00:00.5+01:00", "13-MAR-24 09.30.00.000000 PM", true)
	f.Add("202403100801", "2024/3/13 下午 9:30:00 GMT+8", false)
	f.Fuzz(func(t *testing.T, index, result string, zoned bool) {
		quoted := func(cell string) string { return `"` + strings.ReplaceAll(cell, `"`, `""`) + `"` }
		plan := at("seen")
		if zoned {
			plan.Zone = "Australia/Lord_Howe"
		}
		shaped, err := shape(plan, "pid,seen\n1,"+quoted(index), "pid,test,value,date\n1,x,5,"+quoted(result))
		if err == nil && shaped.Rows != 1 {
			t.Errorf("one patient became %d rows", shaped.Rows)
		}
	})
}

// pickOf returns the result that is used for the first patient's test x.
func pickOf(t *testing.T, plan Plan, main string, joined ...string) string {
	t.Helper()
	return mustShape(t, plan, main, joined...).Column("x").Text(0)
}

func TestATimeOfDayBelongsToItsOwnDate(t *testing.T) {
	for _, index := range []string{
		"admit_date\n1,2024-03-10 08:00", "admit_date,admit_time\n1,2024-03-10,08:00", "AdmitTime,discharge_time,admit_date\n1,800,2300,2024-03-10",
		"admit_date,ward,admission time\n1,10 Mar 2024,B,8:00 AM",
	} {
		for header, cells := range map[string][2]string{
			"date,time": {"2024-03-10,0730", "2024-03-10,0830"}, "time,date": {"730.0,20240310", "1400.0,20240310"},
			"LABDT,LABTM": {"20240310,75959", "20240310,80001"}, "Datum,Uhrzeit": {"10 Mrz 2024,07:30", "10 Mrz 2024,08:30"},
			"date,lab_time": {"2024-03-10,0.3125", "2024-03-10,0.354166667"}, "lab_date,time": {"2024-03-10,7.30", "2024-03-10,14.05"},
			"date,ischaemia time":                                   {"2024-03-09,00:45", "2024-03-10,00:45"},
			"date,collection time":                                  {"2024-03-10,7h30", "2024-03-10,8h30"},
			"date,turnaround time,time":                             {"2024-03-10,09:00,07:30", "2024-03-10,00:45,08:30"},
			"order_date,order_time,collection_date,collection_time": {"2024-03-09,23:00,2024-03-10,07:30", "2024-03-10,06:00,2024-03-10,08:30"},
			"sample_date,sample_time":                               {"2024-03-10T00:00:00Z,1899-12-31T07:30:00Z", "2024-03-10T00:00:00Z,1899-12-31T08:30:00Z"},
			"lab_date,lab_time":                                     {"2024-03-10,1970-01-01 07:30:00", "2024-03-10,1970-01-01 08:30:00"},
			"date,turnaround time":                                  {"2024-03-09,00:45", "2024-03-10,00:45"},
			"sample_date,order_time":                                {"2024-03-09,06:00", "2024-03-10,06:00"},
		} {
			long := fmt.Sprintf("pid,%s,test,value\n1,%s,x,5\n1,%s,x,9\n", header, cells[0], cells[1])
			wide := fmt.Sprintf("pid,%s,x\n1,%s,5\n1,%s,9\n", header, cells[0], cells[1])
			for _, results := range []string{long, wide} {
				if got := pickOf(t, at("admit_date"), "pid,"+index, results) + pickOf(t, at("admit_date"), "pid,a\n1,b", results, "pid,"+index); got != "55" {
					t.Errorf("got %q from %q and %q", got, index, results)
				}
			}
		}
	}
}

func TestAResultIsDatedByItsOwnTime(t *testing.T) {
	for _, results := range []string{
		"admit_datetime,collected\n1,x,5,2024-03-10 08:00,2024-03-09\n1,x,9,2024-03-10 08:00,2024-03-11",
		"Aufnahme,Abnahme\n1,x,5,2024-03-08 08:00,2024-03-09\n1,x,9,2024-03-08 08:00,2024-03-11",
		"ordered,verified\n1,x,5,2024-03-09 08:00,2024-03-09 09:00\n1,x,9,2024-03-10 07:00,2024-03-11 09:00",
		"discharged,reported,collected\n1,x,5,2024-03-20 08:00,2024-03-10 09:00,2024-03-10 07:00\n1,x,9,2024-03-20 08:00,2024-03-11 09:00,2024-03-11 07:00",
		"chartdate,charttime\n1,x,5,2024-03-10,2024-03-10 07:00\n1,x,9,2024-03-10,",
		"day,collect_dt\n1,x,5,-1,20240309\n1,x,9,1,20240311",
		"lbdtc\n1,x,5,2024-02\n1,x,9,2024-03\n1,y,1,2024-03-01\n1,y,1,2024-03-02",
	} {
		for _, index := range []string{"2024-03-10 08:00", "2024-03-10T07:30"} {
			if got := pickOf(t, at("seen"), "pid,seen\n1,"+index, "pid,test,value,"+results); got != "5" {
				t.Errorf("got %q from %q", got, results)
			}
		}
	}
	const partial = "pid,test,value,date\n1,x,5,2023\n1,x,9,2024\n1,x,9,Aug 2024\n1,y,1,2024-08-02\n1,x,9,2024-08\n"
	wantEqual(t, pickOf(t, at("seen"), "pid,seen\n1,2024-08-20", partial), "5")
	wantEqual(t, mustShape(t, at("seen"), "pid,seen\n1,2024-08", partial).Column("y").Text(0), "")
	for _, results := range []string{"collected_time\n1,x,9,1710365400", "sample date\n1,x,9,11 марта 2024"} {
		_, err := shape(at("seen"), "pid,seen\n1,2024-03-10", "pid,test,value,"+results)
		wantError(t, err, "no date that can be read")
	}
}

func TestCountsOfTimeHaveTheUnitOfTheirHeader(t *testing.T) {
	for _, test := range []struct{ at, results string }{
		{"1d", "labresultrevisedoffset,labresultoffset,test,value\n1,0,-100,x,1\n1,2000,0,x,5\n1,0,1441,x,0"},
		{"1440 min", "observationoffset,x\n1,-1,1\n1,1440,5\n1,1441,0"},
		{"24h", "hours_from_admission,test,value\n1,-1,x,1\n1,0,x,5\n1,25,x,0"},
		{"index_hour", "labresultoffset,test,value\n1,-1,x,1\n1,1440,x,5\n1,1441,x,0"},
		{"index_hour", "day,test,value\n1,-2,x,1\n1,0,x,5\n1,2,x,0"},
		{"1", "lbdtc,lbdy,test,value\n1,2024-03-01,-9,x,1\n1,2024-03-10,1,x,5\n1,2024-03-11,2,x,0"},
	} {
		plan := at(test.at)
		plan.Pick, plan.Window = "lowest", 1
		if got := pickOf(t, plan, "pid,index_hour\n1,24", "pid,"+test.results); got != "5" {
			t.Errorf("got %q from %q", got, test.results)
		}
	}
	_, err := shape(at("seen"), "pid,seen\n1,45322", "pid,test,value,day\n1,x,9,3")
	wantError(t, err, "one counts days or hours")
	_, err = shape(at("1440"), "pid,a\n1,b", "pid,test,value,labresultoffset\n1,x,9,3")
	wantError(t, err, "1440 needs a unit")
	wantEqual(t, after(mustShape(t, at("seen"), "pid,seen\n1,2024-03-10", "pid,date,QOffset,lifetime_cost\n1,2024-03-09,260,50000"), 2), "QOffset: [260]\nlifetime_cost: [50000]")
}
