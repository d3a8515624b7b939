package main

import (
	"fmt"
	"time"
)

// soakRate is a low guess at the mean rate of a long run, for the disk that it needs.
const soakRate = 20_000

// soak keeps up full load, and compares its last third with its middle third.
func soak(s *server) {
	s.needDisk(int(soakFor.Seconds()*soakRate) * diskPerKeyedCommand)
	s.deploy("order")
	step := min(time.Minute, *soakFor/3)
	var rates, memory, journal, share []float64
	var full error
	fmt.Print("| After | Commands/s | p99 ms | Longest ms | Memory MB | Journal MB | State MB |\n|--:|--:|--:|--:|--:|--:|--:|\n")
	for elapsed := step; elapsed <= *soakFor; elapsed += step {
		// A step takes too much disk to look only between two.
		if full = s.lacksDisk(2 * int(step.Seconds()*soakRate) * diskPerKeyedCommand); full != nil {
			break
		}
		load := drive(step, s)
		load.commands()
		rss, logged, state := s.memory("VmRSS"), s.diskUsed("journal")/1e6, s.diskUsed("state")/1e6
		fmt.Printf("| %s | %.0f | %.0f | %.0f | %.0f | %.0f | %.0f |\n", elapsed, load.Rate, load.P99, load.Max, rss, logged, state)
		rates, memory = append(rates, load.Rate), append(memory, rss)
		journal, share = append(journal, logged), append(share, logged/state)
	}
	defer check(full) // After the figures of the time that there was room for.
	if len(rates) < 3 {
		return
	}
	trend := func(values []float64) string {
		third := len(values) / 3
		last := len(values) - third
		return fmt.Sprintf("%.2f×", quantile(values[last:], .5)/quantile(values[last-third:last], .5))
	}
	report(fmt.Sprintf("%s of keyed orders, last third over the middle one: rate", time.Duration(len(rates))*step), trend(rates), "about 1×")
	report("  memory", trend(memory), "about 1×")
	report("  journal", trend(journal), "about 1×")
	report("  journal for each byte of state", trend(share), "")
	report("  peak memory", megabytes(s.memory("VmHWM")), "")
}
