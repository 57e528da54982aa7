package validate

import "slices"

// pair is a sender and a receiver, by their places in the list of nodes.
type pair struct{ sender, receiver int }

// A direction is one of the two ways in which a node can be slow.
const (
	sending = iota
	receiving
)

func (p pair) end(direction int) int { return [2]int{p.sender, p.receiver}[direction] }

// ring has each node send to the next, in two rounds of disjoint pairs, or three for an odd count.
// One direction is not enough: a node that is slow to send can receive at full rate.
func ring(nodes int) [][]pair {
	rounds := make([][]pair, 2+nodes%2)
	for i := range nodes {
		round := i % 2
		if i == nodes-1 && nodes%2 == 1 {
			round = 2
		}
		rounds[round] = append(rounds[round], pair{i, (i + 1) % nodes})
	}
	return rounds
}

// retestsEach is how often a suspect is given another chance.
const retestsEach = 2

// investigate times the ring, then retests until every slow timing is put down to a node, a path or chance.
func (j *judge) investigate() {
	for _, round := range ring(len(j.names)) {
		j.record(j.time(round, false))
	}
	j.setBar()
	if !slices.ContainsFunc(j.timings, j.good) {
		// Perhaps the pairs only slowed each other. Two that have nothing in common get a turn alone.
		for _, t := range []timing{j.timings[0], j.timings[len(j.timings)/4+len(j.timings)/2]} {
			j.record(j.time([]pair{t.pair}, true))
		}
	}
	for round := j.retests(); len(round) > 0; round = j.retests() {
		j.record(j.time(round, true))
	}
}

// retests pairs each suspect with a node that has proved good, and repeats the slow pairs that this cannot explain.
func (j *judge) retests() []pair {
	var round []pair
	busy := make([]bool, len(j.names))
	add := func(p pair) {
		round, busy[p.sender], busy[p.receiver] = append(round, p), true, true
	}
	for node := range j.names {
		for direction := range 2 {
			if busy[node] || j.proven(node, direction) || j.fairTrials(node, direction) > retestsEach {
				continue
			}
			if p, ok := j.partner(node, direction, busy); ok {
				add(p)
			}
		}
	}
	if !slices.ContainsFunc(j.timings, j.good) {
		return round
	}
	for _, t := range j.timings {
		if busy[t.sender] || busy[t.receiver] {
			continue
		}
		if back := (pair{t.receiver, t.sender}); j.good(t) {
			// Among three, the two good nodes can only vouch for each other.
			if !j.proven(back.sender, sending) && !j.proven(back.receiver, receiving) && len(j.between(back)) == 0 {
				add(back)
			}
			continue
		}
		noPartners := j.fairTrials(t.sender, sending)+j.fairTrials(t.receiver, receiving) == 0
		if (noPartners || j.slowPath(t.pair)) && len(j.between(t.pair)) <= retestsEach {
			add(t.pair)
		}
	}
	return round
}

// partner finds a free node that is good in the other direction, and has been paired with this one least.
func (j *judge) partner(node, direction int, busy []bool) (best pair, found bool) {
	for offset := 1; offset < len(j.names); offset++ {
		other := (node + offset) % len(j.names)
		p := [2]pair{{node, other}, {other, node}}[direction]
		if busy[other] || !j.proven(other, 1-direction) {
			continue
		}
		if !found || len(j.between(p)) < len(j.between(best)) {
			best, found = p, true
		}
		if len(j.between(best)) == 0 {
			break
		}
	}
	return best, found
}
