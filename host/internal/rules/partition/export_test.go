package partition

func (p *Partition) Loads() int { return len(p.loads) }
