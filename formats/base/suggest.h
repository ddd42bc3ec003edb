/* "Did you mean": `NcSuggestion s = {.typed = name};`, offer each known name, then read `s.best`. */
#pragma once

#include "base/str.h"

typedef struct {
    NcStr typed;
    NcStr best; /* empty while nothing is close */
    size_t distance;
} NcSuggestion;

/* Keeps `candidate` where it is near and nearer than the best so far, letter case aside. Linear in its length. A
   caller with many mistakes and many candidates must bound how often it searches. */
void nc_suggest_offer(NcSuggestion *suggestion, NcStr candidate);
