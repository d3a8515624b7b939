package scrape

import "github.com/wasmactor/wasmactor/host/internal/observe/metrics"

func (p *page) ofTypes() {
	var (
		turns        = p.counter("turns_total", "Turns committed.", "type", "outcome")
		latency      = p.histogram("turn_duration_seconds", "Time from a turn's start until it is durable.", "type")
		lateness     = p.histogram("timer_lateness_seconds", "Time from when a timer was due until its turn started.", "type")
		fuel         = p.counter("fuel_total", "Fuel burnt by turns, reads, activations and snapshots.", "type")
		overQuota    = p.counter("over_quota_total", "Commands that this host refused for the type's max_rate.", "type")
		activations  = p.counter("activations_total", "Actors loaded into an instance.", "type")
		passivations = p.counter("passivations_total", "Actors dropped from an instance.", "type")
		active       = p.gauge("active_actors", "Actors whose state is in an instance.", "type")
		waiting      = p.gauge("mailbox_messages", "Messages in mailboxes, with those whose turn is under way.", "type")
		stashed      = p.gauge("stashed_messages", "Messages that actors have stashed.", "type")
		stuck        = p.gauge("stuck_actors", "Actors that have mail but are stopped, or wait for their parent's directive.", "type")
		retrying     = p.gauge("retrying_actors", "Actors that wait to try a failed message again, which holds up their other mail.", "type")
		deadLettered = p.counter("dead_lettered_total", "Messages that became dead letters.", "type")
		deadLetters  = p.gauge("dead_letters", "Dead letters that have not been redriven or dropped.", "type")
	)
	known := p.host.KnownCatalog()
	for name, backlog := range p.host.Backlogs() {
		t := p.counted.Types.Of(name)
		waiting(float64(backlog.Waiting), name)
		deadLetters(float64(backlog.Dead), name)
		deadLettered(t.DeadLetters.Load(), name)
		if known == nil || known.Types[name] == nil { // It has no code.
			continue
		}
		for outcome := range metrics.Outcomes {
			turns(t.Turns[outcome].Load(), name, outcome.String())
		}
		latency(&t.Latency, name)
		lateness(&t.Lateness, name)
		fuel(t.Fuel.Load(), name)
		overQuota(t.OverQuota.Load(), name)
		stashed(float64(backlog.Stashed), name)
		stuck(float64(backlog.Stuck), name)
		retrying(float64(backlog.Retrying), name)
		left, came := t.Passivations.Load(), t.Activations.Load() // In this order none has left that had not come.
		activations(came, name)
		passivations(left, name)
		active(float64(came-left), name)
	}
}
