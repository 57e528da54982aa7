package live

import "time"

// pace tells the time left and the throughput from the progress so far, smoothed so that they do not jump about.
type pace struct {
	began, updated time.Time
	moved          int64
	// left is zero until it can be told.
	left           time.Duration
	bytesPerSecond float64
}

func (p *pace) update(now time.Time, share float64, moved int64) {
	if p.began.IsZero() {
		p.began, p.updated, p.moved = now, now, moved
	}
	elapsed, since := now.Sub(p.began), now.Sub(p.updated).Seconds()
	if since < 0.5 {
		return
	}
	weight := min(1, since/2)
	p.bytesPerSecond += weight * (float64(max(moved-p.moved, 0))/since - p.bytesPerSecond)
	if p.updated, p.moved = now, moved; elapsed < 2*time.Second || share < 0.05 {
		return
	}
	if p.left == 0 {
		weight = 1
	}
	p.left += time.Duration(weight * (float64(elapsed)*(1-share)/share - float64(p.left)))
}
