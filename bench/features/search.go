package main

import (
	"fmt"
	"time"
)

func search(s *server) {
	const customers = 10_000
	s.deploy("order")
	s.batch(*million, func(i int) string {
		return fmt.Sprintf(`{"type":"order","id":"%x","command":"create","body":{"customer":"c%d","items":[{"sku":"A","qty":1,"price_cents":1}]}}`, scatter(i), i%customers)
	})
	began := time.Now()
	s.must("PATCH", "/v1/types/order", `{"indexes":["customer","status"]}`)
	await("the index", func() bool {
		_, err := s.do("GET", "/v1/types/order/count?where.customer=c1", "")
		return err == nil
	})
	report("filling an index of two fields over a million orders", seconds(time.Since(began).Seconds()), "")
	timed := func(path string, want int) (times []float64) {
		for range 5 {
			var found struct{ Count int }
			began := time.Now()
			if s.get(path, &found); found.Count != want {
				check(fmt.Errorf("%s counted %d, not %d", path, found.Count, want))
			}
			times = append(times, time.Since(began).Seconds()*1000)
		}
		return times
	}
	report("  counting one customer's created orders", fmt.Sprintf("%.1f ms", quantile(timed("/v1/types/order/count?where.status=created&where.customer=c1", *million/customers), .5)), "")
	report("  counting all that are created", fmt.Sprintf("%.0f ms", quantile(timed("/v1/types/order/count?where.status=created", *million), .5)), "")
}

// indexedOrders counts the time that the index takes to catch up.
func indexedOrders(built string) {
	var plain, indexed []float64
	for range 3 {
		onHost(func(s *server) {
			s.deploy("order")
			plain = append(plain, drive(3*time.Second, s).Rate)
			s.must("PATCH", "/v1/types/order", `{"indexes":["customer","status"]}`)
			await("the index", func() bool {
				_, err := s.do("GET", "/v1/types/order/count?where.status=paid", "")
				return err == nil
			})
			began := time.Now()
			commands := drive(3*time.Second, s).commands()
			s.must("GET", "/v1/types/order/count?where.status=paid", "")
			indexed = append(indexed, commands/time.Since(began).Seconds())
		})(built)
	}
	report("keyed orders with an index of two fields, over those without", fmt.Sprintf("%.2f×", quantile(indexed, .5)/quantile(plain, .5)), "")
}
