package partition

// Lapsing is one run of [Partition.Lapse].
type Lapsing struct {
	by     int64  // When it began.
	topic  string // Where its sweep over topics goes on.
	walked bool
}

// Lapse takes a step at removing the finished messages, topics' messages and tallies whose time had
// come when the run began. Left alone they go a little later, and a message only with the last of its bucket.
func (p *Partition) Lapse(l *Lapsing) (more bool) {
	if l.by == 0 {
		l.by = p.now
	}
	if b := p.state.OldestBucket(p.expiry.bucket); b != nil && b.Last+p.Retention <= l.by {
		p.expiry.next = 0
		p.expire()
		return true
	} else if b != nil && l.topic == "" {
		p.forgetExpired(b)
	}
	if !l.walked {
		p.chores.topic, l.topic = l.topic, p.chores.topic
		more = p.trimTopics()
		p.chores.topic, l.topic = l.topic, p.chores.topic
		l.walked = !more && l.topic == ""
	}
	return !l.walked || p.expireTallies()
}
