package partition

// GiveUp makes the next step of [Partition.CountLag] the last, in which all that it has not looked at counts.
func (l *Lag) GiveUp() { l.looks = maxLagSteps }
