package validate

import (
	"cmp"
	"slices"
)

// investigate times the pairs, then retests until each that fell short is put down to a node, a path or congestion.
func (j *judge) investigate(pairs []pair) {
	for _, round := range j.arrange(pairs) {
		j.run(round, false)
	}
	if j.together(); !j.check {
		j.apart()
		j.together()
	}
}

func (j *judge) arrange(pairs []pair) [][]pair {
	if j.check && len(pairs) > 0 {
		return [][]pair{pairs}
	}
	return pack(pairs)
}

// together retests, in up to three rounds, the doubts that it would be rash to act on. Those that have had no good partner go first.
func (j *judge) together() {
	for range 3 {
		doubts := slices.DeleteFunc(j.doubts(), j.settled)
		slices.SortStableFunc(doubts, func(a, b doubt) int { return order(j.fair(a)) - order(j.fair(b)) })
		rounds := j.arrange(j.trials(doubts))
		if len(rounds) == 0 {
			return
		}
		j.run(rounds[0], true)
	}
}

// settled is true of a doubt that has failed three times, with a good partner among them, or twice where there is no such partner to be had.
func (j *judge) settled(d doubt) bool {
	_, vouched, _ := j.trial(d, nil)
	trials := len(j.of[d])
	return trials >= 2 && (!vouched || j.fair(d) && (j.check || trials >= 3))
}

// apart gives doubts the fabric to themselves. While that clears most, the fault was congestion, and ever more go at once.
// When two in a row fail alone, it was not, and the rest are spared a turn.
func (j *judge) apart() {
	for width, widest, misses := 1, j.nodes, 0; misses < 2; {
		doubts := j.doubts()
		slices.SortStableFunc(doubts, func(a, b doubt) int {
			// Congestion may leave the best figures or the worst, so both get a turn.
			return cmp.Or(j.turnsAlone(a)-j.turnsAlone(b), order(j.fair(a))-order(j.fair(b)), cmp.Compare(j.best(b).score, j.best(a).score)*(1-2*(misses%2)))
		})
		if width > 1 {
			doubts = append(j.crowded(), doubts...)
		}
		rounds := pack(j.trials(doubts[:min(len(doubts), 4*width)]))
		if len(rounds) == 0 {
			return
		}
		switch round := rounds[0][:min(width, len(rounds[0]))]; {
		case 2*j.run(round, true) >= len(round):
			width, misses = min(2*width, widest), 0
		case len(round) > 4: // too many to have been bad luck
			width, widest = len(round)/2, len(round)/2
		case len(round) > 1:
			width = len(round) / 2
		default:
			misses++
		}
	}
}

// crowded returns the pairs that were timed once and whose ends are both in doubt. Timing one again can clear three doubts.
func (j *judge) crowded() (paths []doubt) {
	for _, t := range j.timings {
		if len(j.of[doubt(t.pair)]) == 1 && !j.proven(sending(t.sender)) && !j.proven(receiving(t.receiver)) {
			paths = append(paths, doubt(t.pair))
		}
	}
	return paths
}

func (j *judge) turnsAlone(d doubt) (turns int) {
	for _, t := range j.of[d] {
		turns += order(t.alone)
	}
	return turns
}

func (j *judge) trials(doubts []doubt) (pairs []pair) {
	busy := map[int]int{}
	for _, d := range doubts {
		busy[d.sender]++
		busy[d.receiver]++
	}
	for _, d := range doubts {
		if p, _, found := j.trial(d, busy); found && !slices.Contains(pairs, p) {
			pairs = append(pairs, p)
			busy[p.sender]++
			busy[p.receiver]++
		}
	}
	return pairs
}

// trial finds a doubt a partner that has proved good, that it has met least, and that has least else to do.
func (j *judge) trial(d doubt, busy map[int]int) (best pair, vouched, found bool) {
	if d.isPath() {
		return pair(d), true, true
	}
	var bestRank []int
	for offset := 1; offset < j.nodes; offset++ {
		partner := (max(d.sender, d.receiver) + offset) % j.nodes
		p, skill := d.with(partner)
		rank := []int{order(!j.proven(skill)), len(j.of[doubt(p)]), busy[partner]}
		if !j.forgotten[partner] && (!found || slices.Compare(rank, bestRank) < 0) {
			best, bestRank, vouched, found = p, rank, rank[0] == 0, true
		}
		if found && slices.Max(bestRank) == 0 {
			break
		}
	}
	return best, vouched, found
}

// order sorts false before true.
func order(b bool) int { return either(b, 1, 0) }
