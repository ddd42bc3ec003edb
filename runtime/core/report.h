/* The public boundary: inside, failures are messages in an NcDiag; outside, they are a result and a line in the log. */
#pragma once

#include "base/diag.h"

#include <nckit/log.h>

static inline bool nc_report_is_wanted(const NcLog *log, NcLogLevel level) {
    return level >= (log ? log->level : NC_LOG_INFO) && level < NC_LOG_NONE;
}

/* Logs text as it is, with no prefix. */
void nc_report_text(const NcLog *log, NcLogLevel level, const char *text);

/* The result that stands for the first error of `diag`: NC_OK where it has none. */
NcResult nc_report_result(const NcDiag *diag);

/* Logs every message, empties `diag`, and returns its result. */
NcResult nc_report(const NcLog *log, NcDiag *diag);

/* A log that keeps messages whole in `diag`, for a caller that prints them in another format. */
NcLog nc_report_into(NcDiag *diag);
