package main

// halfWord bounds the words of WinogradWords that are added to each other.
const halfWord = wordNorm / 2

// These are the offsets in a row's group.
const (
	correctionAt, pairsAt     = 0, 4
	placeAt, asideAt, scaleAt = 4 + 4*groupPairs, 8 + 4*groupPairs, 12 + 4*groupPairs
)

// panelRowShift turns a pair's number into its place in a panel.
const panelRowShift = 8

// packForWinograd takes two loops, since the processor overlaps the groups of short ones better.
func (w wordFormat) packForWinograd() {
	w.eachGroup("measure", scaleAt/4+1, w.findLargestPair)
	w.eachGroup("pack", scaleAt/4+1, w.setLargestPairAside)
}

// findLargestPair stores its place and the group's scale. A pair's number travels in the low bits of its size.
func (w wordFormat) findLargestPair(f *formula, to, from integer) {
	const numberBits = groupPairs - 1
	var sizes [2]vector
	for i := range sizes {
		low, high := f.read(address{from, i * w.vectorBytes()}), f.read(address{from, i*w.vectorBytes() + 4*groupPairs})
		size := f.do(f.do(f.square(low), larger, f.square(high)), bitAnd, f.bits(^uint32(numberBits)))
		sizes[i] = f.keep(f.do(size, integerPlus, w.pairNumbers(f, i)))
	}
	largest := f.keep(f.acrossLanes(larger, f.do(sizes[0], larger, sizes[1])))
	place := f.do(largest, bitAnd, f.bits(numberBits))
	f.shift(place, place, panelRowShift)
	f.store(address{to, placeAt}, place, single)
	for _, size := range sizes {
		w.words.clearWhereEqual(size, size, size, largest)
	}
	second := f.acrossLanes(larger, f.do(sizes[0], larger, sizes[1]))
	f.storeScale(address{to, scaleAt}, f.do(f.do(second, times, f.number(4)), larger, w.squaredLength(f, to, from)))
}

func (w wordFormat) pairNumbers(f *formula, i int) vector {
	numbers := f.fresh()
	w.words.count(numbers, i*w.lanes)
	return numbers
}

func (w wordFormat) setLargestPairAside(f *formula, to, from integer) {
	scale, largest := f.fresh(), f.fresh()
	f.load(scale, address{to, scaleAt}, single)
	f.load(largest, address{to, placeAt}, single)
	f.shift(largest, largest, -panelRowShift)
	factor, products, aside := f.keep(f.do(f.number(1), over, scale)), f.number(0), f.number(0)
	for i := range groupPairs / w.lanes {
		pairs, rest, next := f.rowPairs(from, i*w.vectorBytes(), factor), w.pairNumbers(f, i), f.fresh()
		w.words.clearWhereEqual(rest, pairs, rest, largest)
		f.store(address{to, pairsAt + i*w.vectorBytes()}, rest, full)
		w.words.oddLanes(next, rest)
		w.words.dotWords(products, rest, next, next)
		f.release(next)
		aside = f.do(aside, integerPlus, f.do(pairs, integerMinus, rest))
	}
	f.store(address{to, asideAt}, f.acrossLanes(integerPlus, aside), single)
	f.store(address{to, correctionAt}, f.do(f.number(0), integerMinus, f.acrossLanes(integerPlus, products)), single)
}

// multipliesPlainly picks every third row. A processor with two multipliers and two more adders then
// has work for all four.
func multipliesPlainly(row int) bool { return row%3 == 2 }

// winogradGroup takes two pairs at a time, with the identity in package kernel's words.go.
func (t tile) winogradGroup() {
	t.clear()
	t.step(func(vector) {}, func(sum, columnCorrection, rowCorrection vector) {
		if !multipliesPlainly(int(sum) / t.vectors) {
			t.apply(integerPlus, sum, columnCorrection, rowCorrection)
		}
	})
	t.passValues(1)
	t.set(steps, groupPairs/2)
	t.label("step")
	// The eight registers beside the sums are enough for two vectors of columns at once.
	const atOnce = 2
	y0, y1 := t.firstColumn, t.firstColumn+atOnce
	x0, x1, a, b := y1+atOnce, y1+atOnce+1, y1+atOnce+2, y1+atOnce+3
	for first := 0; first < t.vectors; first += atOnce {
		count := vector(min(atOnce, t.vectors-first))
		for i := range int(count) {
			t.load(y0+vector(i), address{right, (first + i) * t.vectorBytes()}, full)
			t.load(y1+vector(i), address{right, (first+i)*t.vectorBytes() + panelRowBytes}, full)
		}
		for row := range t.rows {
			// A panel is larger than the first-level cache, and the processor does not fetch it soon enough.
			if row < 2*int(count) {
				t.prefetch(address{right, (4+row%2)*panelRowBytes + (first+row/2)*t.vectorBytes()})
			}
			t.loadFactor(x0, firstRow+integer(row), index)
			t.words.loadNextFactor(x1, firstRow+integer(row), index)
			sums := vector(row*t.vectors + first)
			if multipliesPlainly(row) {
				for _, pair := range [][2]vector{{x0, y0}, {x1, y1}} {
					for i := range count {
						t.words.dotWords(sums+i, pair[0], pair[1]+i, a)
					}
				}
				continue
			}
			for i := range count {
				t.apply(wordPlus, a, x0, y1+i)
				t.apply(wordPlus, b, x1, y0+i)
				t.words.dotWords(sums+i, a, b, a)
			}
		}
	}
	t.passValues(2)
	t.countDown(steps, "step")

	// Each row's largest pair meets its own row of the panel.
	const place = steps
	for row := range t.rows {
		t.words.loadInteger(place, firstRow+integer(row), index)
		t.words.loadNextFactor(x0, firstRow+integer(row), index)
		t.sum(place, place, right)
		for i := range t.vectors {
			t.load(y0, address{place, i*t.vectorBytes() - groupPairs*panelRowBytes}, full)
			t.words.dotWords(vector(row*t.vectors+i), x0, y0, a)
		}
	}
	t.advance(index, 8)
}
