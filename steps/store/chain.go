package store

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

// patience is how long the first node of a chain may hold up the rest before another gets its place.
const patience = 5 * time.Second

var errRerouted = errors.New("it has been given another source")

// chain decides who reads an artifact from whom. Each new node reads from one that serves nobody yet,
// even while that one is still receiving, so a chain of any length takes about as long as one copy.
type chain struct {
	mu sync.Mutex
	// holders starts with the builder.
	holders []*holder
	// demotions counts those since a node last finished.
	demotions int
}

// holder is a node that has the artifact, or is getting it.
type holder struct {
	Host
	complete bool
	// suspect is true of one that a crawling reader was taken from.
	suspect bool
	source  *holder
	readers []*holder
	// leading is since when its source has been complete, and reroute ends its present transfer.
	leading time.Time
	reroute context.CancelCauseFunc
}

func (c *chain) join(host Host) *holder {
	c.mu.Lock()
	defer c.mu.Unlock()
	self := &holder{Host: host, reroute: func(error) {}}
	self.readFrom(c.best(func(*holder) bool { return true }))
	c.holders = append(c.holders, self)
	return self
}

// link returns a node's source, and a context that ends when it gets another.
func (c *chain) link(ctx context.Context, self *holder) (Host, context.Context, context.CancelCauseFunc) {
	c.mu.Lock()
	defer c.mu.Unlock()
	ctx, self.reroute = context.WithCancelCause(ctx)
	return self.source.Host, ctx, self.reroute
}

// retry picks among whole copies only: any other might be waiting on self.
func (c *chain) retry(self *holder) {
	c.mu.Lock()
	defer c.mu.Unlock()
	self.source.suspect = true
	self.readFrom(c.best((*holder).isComplete))
}

// leave frees a node's source. If it has no copy, its readers take its place.
func (c *chain) leave(self *holder, complete bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	source := self.source
	self.readFrom(nil)
	if self.complete = complete; complete {
		c.demotions = 0
		for _, reader := range self.readers {
			reader.leading = time.Now()
		}
		return
	}
	c.holders = slices.DeleteFunc(c.holders, func(h *holder) bool { return h == self })
	for _, reader := range slices.Clone(self.readers) {
		reader.readFrom(source)
	}
}

// crawls sends a node that leads a chain, and has long to go, to the chain's end.
// Nothing tells a slow node from a slow network beforehand, but the move costs only a new login, and is made ever less often.
func (c *chain) crawls(self *holder) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if self.source == nil || !self.source.complete || time.Since(self.leading) < patience<<min(c.demotions, 10) {
		return
	}
	c.demotions++
	source, readers := self.source, slices.Clone(self.readers)
	source.suspect = true
	self.readFrom(nil)
	if len(readers) == 0 {
		self.readFrom(c.best((*holder).isComplete))
		return
	}
	for _, reader := range readers {
		reader.readFrom(c.best((*holder).isComplete))
	}
	last := readers[0]
	for len(last.readers) > 0 {
		last = last.readers[0]
	}
	self.readFrom(last)
}

// best is the builder if no other will do.
func (c *chain) best(fits func(*holder) bool) *holder {
	var best *holder
	for _, h := range c.holders {
		if fits(h) && h.Conn.Alive() && (best == nil || h.cost() < best.cost()) {
			best = h
		}
	}
	if best == nil {
		return c.holders[0]
	}
	return best
}

func (h *holder) isComplete() bool { return h.complete }

func (h *holder) cost() int {
	cost := 4 * len(h.readers)
	if !h.complete {
		cost++
	}
	if h.suspect {
		cost += 2
	}
	return cost
}

func (h *holder) readFrom(source *holder) {
	if h.source != nil {
		h.source.readers = slices.DeleteFunc(h.source.readers, func(reader *holder) bool { return reader == h })
	}
	if h.source, h.leading = source, time.Now(); source != nil {
		source.readers = append(source.readers, h)
		h.reroute(errRerouted)
	}
}
