package events

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func stamp(t time.Time) string { return t.Format(time.RFC3339Nano) }

func TestASubscriptionStartsWhereItIsTold(t *testing.T) {
	Parallel(t)
	o := newTopic(t, shared)
	o.publish("a", 1)
	between := o.subscribe(`{}`).drain(1)[0].Time.Add(time.Millisecond)
	time.Sleep(time.Until(between.Add(time.Millisecond)))
	o.publish("a", 2)
	want := map[subscription]string{}
	for from, entries := range map[string]string{
		"start": "a=1 a=2 a=3", "now": "a=3", stamp(between): "a=2 a=3", stamp(between.In(time.FixedZone("", -5*3600))): "a=2 a=3",
		"1970-01-01T00:00:00Z": "a=1 a=2 a=3", "1900-01-01T00:00:00Z": "a=1 a=2 a=3", "2200-01-01T00:00:00Z": "",
	} {
		s := o.subscribe(ToJSON(Object{"from": from}))
		s.get().Has(ToJSON(Object{"from": from}))
		want[s] = entries
	}
	o.publish("a", 3)
	for s, entries := range want {
		s.lags(len(strings.Fields(entries)))
		are(t, s.drain(len(strings.Fields(entries))), entries)
	}
}

func TestRewindingIsExactToTheMillisecond(t *testing.T) {
	Parallel(t)
	h := splitHost(t, probe)
	o, k := newTopic(t, h), h.TypeOf(t, probe)
	for n := range 8 {
		o.fill(100, n, n+1)
		appendRounds(t, k, 100, n, n+1)
	}
	ids := func(items []item, since time.Time) (all []string) {
		for _, i := range items {
			if !i.Time.Before(since) {
				all = append(all, i.ID)
			}
		}
		return slices.Sorted(slices.Values(all))
	}
	for _, s := range []subscription{o.subscribe(`{}`), eventsOf(t, k).subscribe(`{}`)} {
		all := s.drain(800)
		for _, at := range []int{0, 150, 410, 799} {
			for _, since := range []time.Time{all[at].Time, all[at].Time.Add(time.Millisecond)} {
				s.rewind(stamp(since))
				want := ids(all, since)
				s.lags(len(want))
				Equal(t, "the entries", ids(s.drain(len(want)), time.Time{}), want)
			}
		}
		s.rewind("start")
		s.lags(800)
		s.rewind("now")
		s.drain(0)
	}
}

func TestARepeatedPutKeepsTheCursorAndTheLeases(t *testing.T) {
	Parallel(t)
	o := newTopic(t, shared)
	s := o.subscribe(`{}`)
	o.fill(1, 0, 4)
	s.ack(s.pull(most(1))...)
	held := s.pull(most(1))
	s.put(`{}`).Is(200).Has(`{"lag":3}`)
	s.put(`{"from":"now","retry_after":["7s"]}`).Is(200).Has(`{"lag":3,"from":"start","retry_after":["7s"]}`)
	s.put(`{"source":{"topic":"another"}}`).Fails(409, o.name, "delete")
	s.put(`{"source":{"type":"probe"}}`).Is(409)
	are(t, s.pull(), "")
	s.extend("1m", held...).Is(204)
	s.ack(held...)
	inOrder(t, s.drain(2), 1, 2, 4)
}

func TestAChangedFilterHoldsForEntriesThatWereWaiting(t *testing.T) {
	Parallel(t)
	o := newTopic(t, shared)
	s := o.subscribe(`{}`)
	o.fill(1, 0, 3)
	held := s.pull(most(1))
	are(t, s.pull(), "")
	s.put(`{"filter":{"data":{"value":2}}}`).Is(200)
	s.ack(held...)
	s.lags(1)
	inOrder(t, s.drain(1), 1, 2, 3)
}

func TestAPausedSubscriptionDeliversNothingButTakesReceipts(t *testing.T) {
	Parallel(t)
	o := newTopic(t, shared)
	s := o.subscribe(`{}`)
	o.publish("a", 1)
	held := s.pull()
	for range 2 {
		s.do("pause", "").Is(204)
	}
	o.publish("b", 2)
	s.put(`{}`).Has(`{"paused":true,"status":"paused","lag":2}`)
	are(t, s.pull(), "")
	s.ack(held...)
	s.lags(1)
	waiting := s.awaitLater()
	s.do("resume", "").Is(204)
	are(t, itemsOf(waiting()), "b=2")
	s.get().Has(`{"paused":false,"status":"running"}`)
}

func TestADeletedSubscriptionLeavesNothingToItsNamesake(t *testing.T) {
	Parallel(t)
	o := newTopic(t, shared)
	s := o.subscribe(`{}`)
	o.fill(3, 0, 1)
	held := s.pull()
	s.ack(held[1])
	waiting := s.awaitLater()
	s.remove()
	waiting().Fails(404, s.name)
	for _, r := range []Response{
		s.get(), shared.Do(t, "DELETE", s.path(), ""), s.do("pull", ""), s.do("ack", ToJSON(receipts(held))), s.do("ack", `{"receipts":[]}`),
		s.do("pause", ""), s.do("resume", ""), s.do("rewind", `{"to":"now"}`),
	} {
		r.Fails(404, s.name)
	}
	s.put(`{}`).Is(201)
	s.ack(held...)
	inOrder(t, s.drain(3), 3, 0, 1)
}

func TestSubscriptionsAreListedInOrder(t *testing.T) {
	Parallel(t)
	o := newTopic(t, StartHost(t))
	o.publish("a", 1)
	var want []any
	for _, name := range []string{"a", "a.b", "b", "c", "d"} {
		want = append(want, Decode[any](subscription{o.source, name}.put(`{"sink":{"pull":{"lease":"2m"}},"filter":{"keys":["a"]}}`).
			Has(`{"lag":1,"sink":{"pull":{"lease":"2m"}},"filter":{"keys":["a"]}}`)))
	}
	Equal(t, "the list", List[any](t, o.host, "/v1/subscriptions", 2), want)
}

func TestAFilterSelectsEntriesAndTheLagCountsOnlyThose(t *testing.T) {
	Parallel(t)
	o := newTopic(t, shared)
	o.batch(`
		{"key":"eu-1","data":{"qty":1,"customer":{"tier":"gold"},"tags":["a","b"]}}
		{"key":"eu-2","data":{"qty":2.0,"customer":{"tier":"g\u006fld"},"lines":[{"sku":"x"},{"sku":"y"}]}}
		{"key":"us-1","data":{"qty":3,"customer":{"tier":"iron"},"gift":true,"note":null}}
		{"key":"big","data":{"qty":9007199254740993,"customer":"gold","deep":{"qty":1}}}
		{"key":"text","data":"qty"}
		{"data":{"qty":1}}`).Has(Count(6))
	for filter, want := range map[string]string{
		`{}`:                                  "eu-1,eu-2,us-1,big,text,",
		`{"keys":["us-1","text","eu"]}`:       "us-1,text",
		`{"key_prefix":"eu-"}`:                "eu-1,eu-2",
		`{"data":{"customer.tier":"gold"}}`:   "eu-1,eu-2",
		`{"data":{"customer":"gold"}}`:        "big",
		`{"data":{"qty":[1,2]}}`:              "eu-1,eu-2,",
		`{"data":{"qty":9007199254740993}}`:   "big",
		`{"data":{"qty":9007199254740992}}`:   "none",
		`{"data":{"tags":"b"}}`:               "eu-1",
		`{"data":{"lines.sku":"y"}}`:          "eu-2",
		`{"data":{"gift":true,"note":null}}`:  "us-1",
		`{"data":{"gift":true,"qty":1}}`:      "none",
		`{"key_prefix":"e","data":{"qty":1}}`: "eu-1",
	} {
		s := subscription{o.source, Unique("sub")}
		shared.Do(t, "PUT", s.path(), fmt.Sprintf(`{"source":{"topic":%q},"sink":{"pull":{}},"filter":%s}`, o.name, filter)).Is(201)
		var keys, got []string
		if want != "none" {
			keys = strings.Split(want, ",")
		}
		lag := s.get()
		for _, i := range s.pull() {
			got = append(got, i.Key)
		}
		Equal(t, filter, got, keys)
		lag.Has(ToJSON(Object{"lag": len(keys)}))
	}
}

func TestAFewMatchesAreFoundAmongMany(t *testing.T) {
	Parallel(t)
	o := newTopic(t, shared)
	o.fill(1, 0, 50_000)
	s := o.subscribe(`{"filter":{"data":{"value":49999}}}`)
	s.lags(1)
	inOrder(t, s.await(), 1, 49_999, 50_000)
}

func TestATypesEventsComeAsItsActorsShowThem(t *testing.T) {
	Parallel(t)
	k := shared.OwnType(t, probe, `{}`)
	a := k.Actor("a/ü")
	a.Append("before the subscription")
	s, draws := eventsOf(t, k).subscribe(`{}`), eventsOf(t, k).subscribe(`{"filter":{"names":["drawn"]}}`)
	a.Ask("draw", "").Is(200)
	a.Ask("reject", "").Is(422)
	a.Ask("echo", Value(1)).Is(200)
	shared.TypeOf(t, probe).Fresh().Append("another type's")
	a.Append(2)
	s.lags(3)
	var got []Event
	for _, i := range s.drain(3) {
		Equal(t, "its actor", i.Type+" "+i.Key, k.Name+" "+a.ID)
		got = append(got, Event{Seq: i.Seq, Name: i.Name, Data: i.Data, Time: i.Time})
	}
	Equal(t, "the events", got, a.Events())
	draws.lags(1)
	Equal(t, "the seq", draws.drain(1)[0].Seq, 2)
}

func TestLagAndCountsStayExactThroughSplits(t *testing.T) {
	Parallel(t)
	h := StartHost(t, probe)
	o, k := newTopic(t, h), h.TypeOf(t, probe)
	const keys = 50
	lags := map[subscription]int{}
	for _, from := range []source{o.source, eventsOf(t, k)} {
		lags[from.subscribe(`{}`)], lags[from.subscribe(`{"sink":{"pull":{"ordered":false}}}`)] = 0, 0
	}
	for round := range 3 {
		o.fill(keys, 10*round, 10*round+10)
		appendRounds(t, k, keys, 10*round, 10*round+10)
		for s := range lags {
			taken := s.pull(most(90), lease("1ms"))
			s.ack(taken[30:]...) // Which leaves a hole.
			lags[s] += 10*keys - 60
			s.lags(lags[s])
		}
		before := o.get().Has(ToJSON(Object{"messages": 10 * keys * (round + 1)}))
		h.Split(t, round+1)
		o.get().Replies(before.Body)
		for s, lag := range lags {
			s.lags(lag)
		}
	}
	for s, lag := range lags {
		s.drain(lag)
		s.rewind("start")
		s.lags(30 * keys)
		inOrder(t, s.drain(30*keys), keys, 0, 30)
	}
}
