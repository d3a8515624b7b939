// A behaviour in C++: it counts words.
#include <wasmactor.h>

#include <algorithm>
#include <string>
#include <vector>

WA_LIST(Texts, wa_text);
WA_MAP(Counts, int64_t);
WA_STRUCT(Count, (wa_text, text));
WA_STRUCT(Counted, (Texts, words));
WA_STRUCT(Tally, (Counts, counts));

static wa_decision count(wa_turn *turn, const Tally *, const Count *command) {
    std::vector<std::string> words(1);
    for (char c : std::string(wa_cstr(command->text))) {
        if (c == ' ') {
            words.emplace_back();
        } else {
            words.back() += c;
        }
    }
    std::sort(words.begin(), words.end());
    Counted event{};
    for (const auto &word : words) wa_push(&event.words, wa_strn(word.data(), word.size()));
    wa_emit(turn, WA_OF(Counted, &event));
    return wa_reply(WA(int64_t, static_cast<int64_t>(words.size())));
}

static void counted(Tally *tally, const Counted *event) {
    for (size_t i = 0; i < event->words.len; i++) ++*wa_put(&tally->counts, event->words.at[i]);
}

static void times(const wa_turn *, const Tally *tally, const Count *word, int64_t *result) {
    if (const int64_t *found = wa_get(&tally->counts, word->text)) *result = *found;
}

WA_BEHAVIOUR(words, "words", Tally, WA_DECIDE(Count, count, WA_REPLIES(int64_t)), WA_APPLY(Counted, counted),
             WA_QUERY_WITH("times", Count, int64_t, times), WA_SNAPSHOT_VERSION("1"));

WA_EXPORT(words);
