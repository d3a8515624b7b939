package conformance

import (
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

var rules = map[string]func(*testing.T, *Module){
	"a failing guest harms nobody":             aFailingGuestHarmsNobody,
	"a rejection changes nothing":              aRejectionChangesNothing,
	"values come back exactly":                 valuesComeBackExactly,
	"a body must fit its schema":               aBodyMustFitItsSchema,
	"a snapshot keeps the state":               aSnapshotKeepsTheState,
	"typed fields keep every bit and letter":   typedFieldsKeepEveryBitAndLetter,
	"any spelling is read as the host does":    anySpellingIsReadAsTheHostDoes,
	"the deepest and longest values come back": theDeepestAndLongestValuesComeBack,
	"key order means nothing":                  keyOrderMeansNothing,
	"actors share no state":                    actorsShareNoState,
	"a replay draws the same":                  aReplayDrawsTheSame,
	"a crash names its line":                   aCrashNamesItsLine,
	"logs name their actor":                    logsNameTheirActor,
	"sends arrive in order":                    sendsArriveInOrder,
	"a delayed send is not early":              aDelayedSendIsNotEarly,
	"a misfit send is a dead letter":           aMisfitSendIsADeadLetter,
	"too many effects fail the whole turn":     tooManyEffectsFailTheWholeTurn,
	"a call hears every outcome":               aCallHearsEveryOutcome,
	"rings and self-calls finish":              ringsAndSelfCallsFinish,
	"a reply after the time-out is dropped":    aReplyAfterTheTimeOutIsDropped,
	"a deferred reply reaches every caller":    aDeferredReplyReachesEveryCaller,
	"a stash waits for the next event":         aStashWaitsForTheNextEvent,
	"a stash expires":                          aStashExpires,
	"private commands cannot be forged":        privateCommandsCannotBeForged,
	"timers fire once and are replaced":        timersFireOnceAndAreReplaced,
	"a repeating timer runs until forgotten":   aRepeatingTimerRunsUntilForgotten,
	"cron follows its zone":                    cronFollowsItsZone,
	"a bad timer fails its turn":               aBadTimerFailsItsTurn,
	"a stopped actor keeps its mail":           aStoppedActorKeepsItsMail,
	"watchers hear of an end once":             watchersHearOfAnEndOnce,
	"children stop with their parent":          childrenStopWithTheirParent,
	"a parent chooses for a failed child":      aParentChoosesForAFailedChild,
	"an actor decides a prepared tell's fate":  anActorDecidesAPreparedTellsFate,
	"publishes keep their order per key":       publishesKeepTheirOrderPerKey,
	"published values arrive exactly":          publishedValuesArriveExactly,
	"a publish commits with its turn":          aPublishCommitsWithItsTurn,
	"a delayed publish is not early":           aDelayedPublishIsNotEarly,
	"a fetch arrives as it was written":        aFetchArrivesAsItWasWritten,
	"a guest never sees an endpoint's secret":  aGuestNeverSeesAnEndpointsSecret,
	"retries of a fetch share one key":         retriesOfAFetchShareOneKey,
	"a fetch hears every outcome":              aFetchHearsEveryOutcome,
	"a path that could leave fails its turn":   aPathThatCouldLeaveFailsItsTurn,
}

func TestConformance(t *testing.T) {
	for _, m := range probes {
		t.Run(m.Language, func(t *testing.T) {
			deploy(t, m)
			for name, rule := range rules {
				t.Run(name, func(t *testing.T) {
					Parallel(t)
					rule(t, m)
				})
			}
		})
	}
}
