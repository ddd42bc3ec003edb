#include "base/suggest.h"

enum { MOST_EDITS = 3 };

/* Edits (insert, delete, replace, swap two neighbours) from `a` to `b`; any number over `budget` means "too far". Equal
   prefixes are skipped and each branch spends one edit, so the work is the length times a small constant. */
static size_t edit_distance(NcStr a, NcStr b, size_t budget) {
    size_t same = 0;
    while (same < a.size && same < b.size && nc_ascii_lower(a.data[same]) == nc_ascii_lower(b.data[same]))
        same++;
    a = nc_str_from(a, same);
    b = nc_str_from(b, same);
    if (a.size == 0 || b.size == 0)
        return a.size + b.size;
    if (budget == 0 || NC_MAX(a.size, b.size) - NC_MIN(a.size, b.size) > budget)
        return budget + 1;
    bool swapped = a.size > 1 && b.size > 1 && nc_ascii_lower(a.data[0]) == nc_ascii_lower(b.data[1]) &&
                   nc_ascii_lower(a.data[1]) == nc_ascii_lower(b.data[0]);
    static const size_t steps[][2] = {{1, 1}, {1, 0}, {0, 1}, {2, 2}};
    size_t best = budget;
    for (size_t i = 0; i < (swapped ? 4u : 3u); i++) {
        size_t rest = edit_distance(nc_str_from(a, steps[i][0]), nc_str_from(b, steps[i][1]), budget - 1);
        best = NC_MIN(best, rest);
    }
    return best + 1;
}

void nc_suggest_offer(NcSuggestion *suggestion, NcStr candidate) {
    size_t longer = NC_MAX(suggestion->typed.size, candidate.size);
    size_t budget = NC_MIN((longer + 1) / 3, (size_t)MOST_EDITS);
    size_t distance = edit_distance(suggestion->typed, candidate, budget);
    if (distance > budget || nc_str_equal(candidate, suggestion->typed))
        return;
    if (suggestion->best.size == 0 || distance < suggestion->distance) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}
