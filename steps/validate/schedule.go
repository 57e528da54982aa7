package validate

// pair is a sender and a receiver, by their places in a list of nodes.
type pair struct{ sender, receiver int }

func (p pair) reversed() pair { return pair{p.receiver, p.sender} }

// ring has each node send to the next. One direction is not enough: a node that is slow to send can receive at full rate.
// The order lets pack make two rounds of it, or three for an odd count.
func ring(nodes int) (pairs []pair) {
	for start := range 2 {
		for i := start; i < nodes-nodes%2; i += 2 {
			pairs = append(pairs, pair{i, (i + 1) % nodes})
		}
	}
	if nodes%2 == 1 {
		pairs = append(pairs, pair{nodes - 1, 0})
	}
	return pairs
}

// usual adds to the ring, whose pairs mostly share a switch, a round each way between the halves of the cluster.
func usual(nodes int) []pair {
	pairs, half := ring(nodes), nodes/2
	if nodes < 4 {
		return pairs
	}
	for i := range half {
		pairs = append(pairs, pair{i, i + half})
	}
	for i := range half {
		partner := i
		if nodes > 4 { // among four, the ring has had every other partner
			partner = (i + half - 1) % half
		}
		pairs = append(pairs, pair{i + half, partner})
	}
	return pairs
}

// allPairs is a round-robin tournament, each way.
func allPairs(nodes int) (pairs []pair) {
	circle := nodes - 1 + nodes%2
	for round := range circle {
		for i := range (circle + 1) / 2 {
			p := pair{(round + i) % circle, (round + circle - i) % circle}
			if i == 0 {
				p.receiver = circle
			}
			if p.receiver < nodes {
				pairs = append(pairs, p)
			}
		}
	}
	for _, p := range pairs {
		pairs = append(pairs, p.reversed())
	}
	return pairs
}

// against pairs each subject with so many of the helpers, which follow the subjects in the list and first time each other.
func against(subjects, helpers, partners int) (pairs []pair) {
	if helpers > 1 {
		for _, p := range ring(helpers) {
			pairs = append(pairs, pair{subjects + p.sender, subjects + p.receiver})
		}
	}
	for turn := range partners {
		for i := range subjects {
			pairs = append(pairs, pair{i, subjects + (i+turn)%helpers})
		}
		for i := range subjects {
			pairs = append(pairs, pair{subjects + (i+turn+1)%helpers, i})
		}
	}
	return pairs
}

// once has every node in a pair, for what is the same in both directions.
func once(nodes int) []pair {
	pairs := ring(nodes)
	return append(pairs[:nodes/2], pairs[nodes-nodes%2:]...)
}

// pack puts each pair in the first round that follows all others of its two nodes.
func pack(pairs []pair) (rounds [][]pair) {
	free := map[int]int{}
	for _, p := range pairs {
		round := max(free[p.sender], free[p.receiver])
		if round == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[round], free[p.sender], free[p.receiver] = append(rounds[round], p), round+1, round+1
	}
	return rounds
}
