/* A log with levels. */
#ifndef NCKIT_LOG_H
#define NCKIT_LOG_H

#include <nckit/types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { NC_LOG_DEBUG = -1, NC_LOG_INFO, NC_LOG_WARNING, NC_LOG_ERROR, NC_LOG_NONE } NcLogLevel;

/* A zeroed log writes everything from NC_LOG_INFO up to stderr. */
typedef struct {
    NcLogLevel level; /* the lowest that is written */

    /* Takes the place of stderr. `text` is one whole message, as it would be printed but for the last line end. */
    void (*write)(void *user, NcLogLevel level, const char *text);
    void *user;
} NcLog;

/* `log` may be NULL, for a zeroed one. */
NC_PRINTF(3, 4) void nc_log(const NcLog *log, NcLogLevel level, const char *format, ...);

/* "ok", "stale", "not-found", ... */
const char *nc_result_name(NcResult result);

#ifdef __cplusplus
}
#endif

#endif
