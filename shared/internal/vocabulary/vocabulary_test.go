package vocabulary

import (
	"slices"
	"strings"
	"testing"
)

// A value with ! before it must stay on the device, and any other may leave.
func TestOrdinary(t *testing.T) {
	for _, column := range []string{
		"risk=Low|High", "x=good|fair|poor", "x=M|F", "x=A|B|AB|O", "x=T2N0M0|pT1a|IIIb|E11.9|<=20|+", "x=männlich|weiblich", "x=男|女",
		"x=White|Black|Asian", "ethnicity=White|Black", "sputum=yellow|green|brown|white", "x=small cell|large cell|long term care",
		"x=Warfarin|Eliquis|apixaban|pembrolizumab", "x=Crohn's disease|Wilson disease|Non-Hodgkin lymphoma", "x=E. coli|S. aureus|Klebsiella",
		"x=Spain|Georgia|Jordan|Asia|Ohio", "x=STEMI|NSTEMI|unstable angina", "x=Mgmt-consltng|Retail|HomeMaker", "x=doctor|nurse|other",
		"x=cholecystectomy|hemicolectomy|laparoscopic repair", "x=never smoked|ex-smoker|current", "x=own home|nursing home|homeless",

		"x=!review by Dr Brown|MR imaging|dose review|blood test", "x=!Brown|!Rose|!Miller", "x=!white|!black|!green|!young", "x=!QUILL|!THISTLE|!SPARROW", "x=!Dr Quill|!Dr. Rose|locum",
		"x=!mary templewick|!bram ostervane", "x=!Иванов И.И.|!鈴木一郎|!王|!محمد|!Παπαδόπουλος|!김민준|other", "x=!J.S.|!A.B.|!KT", "x=!Li|!Wu|!Ng",
		"x=cardiology|surgery|oncology|neurology|!Miller|!Okonjo|urology|!referred to Adeyemi|geriatrics|!Chen cardiology",
		"x=!Blessing|!Okonjo|!Adeyemi|!Low|unknown", "x=!Team Rose|!Team Sparrow", "x=!Quill ward|!Thistle ward", "x=!smith2|!jones7",
		"x=!Quill (night shift)|!Thistle (day shift)", "x=!Quill cardiology|!Marsh surgery",
		"x=!Ward|!Kerr|!Smith", "x=!Lê|!Nguyễn", "x=!Hartmann|!Schuster|none", "x=!A. Quill|!Sparrow, T",
	} {
		header, list, _ := strings.Cut(column, "=")
		marked := strings.Split(list, "|")
		for i, leaves := range Ordinary(header, strings.Split(strings.ReplaceAll(list, "!", ""), "|")) {
			if leaves == strings.HasPrefix(marked[i], "!") {
				t.Errorf("%s: %q leaves: %v", column, marked[i], leaves)
			}
		}
	}
}

func TestShortenedLinesExpandToThemselves(t *testing.T) {
	lines := []string{"ab 5", "abacus 1", "abacuses 2", "abaft 3", "pneumonoultramicroscopicsilicovolcanoconiosis 2", "zoo 1"}
	if got := expand(Shorten(lines)); !slices.Equal(got, lines) {
		t.Errorf("got %q", got)
	}
	if !slices.IsSorted(lexicon()) {
		t.Error("the lexicon is out of order")
	}
}
