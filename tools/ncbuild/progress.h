/* One line on stderr that shows how far a build has come. A zeroed NcProgress shows nothing. */
#pragma once

#include "base/str.h"

typedef struct {
    bool enabled, shown;
    int64_t next_ns;
} NcProgress;

/* Enabled on a terminal. A build that ends quickly never shows it. */
NcProgress nc_progress_start(void);
void nc_progress_update(NcProgress *progress, size_t finished, size_t total, NcStr latest);
void nc_progress_clear(NcProgress *progress);
