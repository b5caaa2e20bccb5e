package verify

import (
	"cmp"
	"math"
	"slices"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
)

// Samples have a value in every class that some tests make. The plainest come first, since the first of
// a class is the one that a counterexample shows. With them comes a test for which that could not be done, if any.

var plainNumbers = []float64{0, 1, 2}

// numericCases gives a Switch's cases the numbers that they match, and drops those that match none.
func numericCases(tests []read, enums value.Enums) (numeric []read) {
	for _, r := range tests {
		if r.isCase {
			number, ok := caseNumber(r.Against.Text(), enums)
			if r.Against = number; !ok {
				continue
			}
		}
		numeric = append(numeric, r)
	}
	return numeric
}

func caseNumber(text string, enums value.Enums) (value.Value, bool) {
	if b, ok := value.ParseBool(text); ok {
		return value.OfBool(b), true
	}
	return enums.Number(text)
}

func numberSamples(tests []read, typ *value.Type, enums value.Enums) (samples []value.Value, unclear *read) {
	const exactWholes = 1 << 52
	cuts := []float64{0}
	for _, r := range tests {
		if r.Purpose != script.Compared {
			continue
		}
		number, err := value.Number(r.Against, enums)
		if err == nil && math.Abs(number.Real()) < exactWholes {
			cuts = append(cuts, number.Real())
		} else if err == nil { // otherwise every number is a fault
			unclear = &r
		}
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	numbers := slices.Clone(plainNumbers)
	for _, cut := range cuts {
		numbers = append(numbers, math.Ceil(cut), math.Floor(cut), math.Floor(cut)+1, math.Ceil(cut)-1)
	}
	if typ.Kind == value.Int {
		for _, x := range numbers {
			if v, err := typ.Convert(value.OfReal(x), enums); err == nil {
				samples = append(samples, v)
			}
		}
		return samples, unclear
	}
	numbers = append(numbers, cuts...)
	for i := 1; i < len(cuts); i++ {
		numbers = append(numbers, (cuts[i-1]+cuts[i])/2)
	}
	for _, cut := range cuts {
		numbers = slices.Concat(numbers, edgesOf(cut, cut+1), edgesOf(cut, cut-1))
	}
	for _, x := range append(numbers, math.NaN()) {
		samples = append(samples, value.OfReal(x+0)) // which makes -0 a plain 0
	}
	return samples, unclear
}

// edgesOf returns the numbers on both sides of where, on the way from cut to far, a comparison with cut changes.
// Scripts take numbers that are near each other to be equal.
func edgesOf(cut, far float64) []float64 {
	near, beside := cut, math.Nextafter(cut, far)
	for middle := (near + far) / 2; middle != near && middle != far; middle = (near + far) / 2 {
		if script.Near(middle, cut) {
			near = middle
		} else {
			far = middle
		}
	}
	return []float64{near, far, beside}
}

func textSamples(tests []read, enums value.Enums) (samples []value.Value, unclear *read) {
	texts := []string{"other"}
	var scripted bool
	var numericCase *read
	for _, r := range tests {
		if r.Against.Kind() != value.Text { // the text would be read as a number, or as true or false
			texts, unclear = append(texts, "0", "1"), &r
			continue
		}
		if _, isNumber := caseNumber(r.Against.Text(), enums); isNumber && r.isCase {
			numericCase = &r
		}
		texts, scripted = append(texts, r.Against.Text()), scripted || !r.isCase
	}
	if scripted { // a Switch takes 1.0 for 1, and a script does not
		unclear = cmp.Or(unclear, numericCase)
	}
	for _, after := range []string{"_", "\x00"} {
		for _, r := range tests {
			if r.Against.Kind() == value.Text {
				texts = append(texts, r.Against.Text()+after)
			}
		}
	}
	for _, text := range append(texts, "") {
		samples = append(samples, value.OfText(text))
	}
	return samples, unclear
}
