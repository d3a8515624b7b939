#include "../testdata/cpp/words.cpp" // NOLINT(bugprone-suspicious-include)

#include <wasmactor_test.h>

WA_TEST(a_behaviour_can_be_written_in_cpp) {
    wa_given(words, WA(Counted, .words = WA_LIST_OF(Texts, wa_str("tea"))));
    wa_when(WA(Count, .text = wa_str("tea for two")));
    wa_then(WA(Counted, WA_LIST_OF(Texts, wa_str("for"), wa_str("tea"), wa_str("two"))));
    wa_replied(WA(int64_t, 3));
    wa_query_gives("times", WA(Count, wa_str("tea")), WA(int64_t, 2));
}
