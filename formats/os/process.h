/* This process, the machine that it runs on, and the other programs that it runs. */
#pragma once

#include "base/diag.h"

#include <stdio.h>

enum { NC_NS_PER_MS = 1000000, NC_NS_PER_SECOND = 1000000000 };

/* A clock that never goes back; the time of day. */
int64_t nc_os_clock_ns(void);
int64_t nc_os_wall_ns(void);
void nc_os_sleep_ns(int64_t duration);

unsigned nc_os_core_count(void);
uint64_t nc_os_physical_memory(void);
NcStr nc_os_program_path(NcArena *arena);

/* The absolute path of a program that is given by a path, or by a name on PATH; empty where there is none. Windows
   adds an ending from PATHEXT. */
NcStr nc_os_find_program(NcArena *arena, NcStr name);

/* Where nckit keeps this user's saves, or what it can make again, by the system's rules. It may not exist yet. */
typedef enum { NC_USER_DATA, NC_USER_CACHE } NcUserFolder;
NcStr nc_os_user_folder(NcArena *arena, NcUserFolder folder);

/* A stream that discards what is written to it, for the caller to close; or NULL. */
FILE *nc_os_open_null(void);

/* Waits up to `timeout_ms` for the standard input, and appends the bytes that have arrived, if any. False at its end.
 */
NC_MUST_USE bool nc_os_receive_stdin(NcBuffer *into, int timeout_ms);

bool nc_os_is_terminal(FILE *stream);

/* A terminal, with NO_COLOR unset. */
bool nc_os_use_color(FILE *stream);

/* After this call Ctrl-C, or a polite request to end, only sets the flag that nc_os_interrupted reads; a second
   one ends the process. Calling it again clears the flag. */
void nc_os_catch_interrupts(void);
bool nc_os_interrupted(void);

/* Before a program's first output. The standard streams then carry bytes unchanged, a terminal shows them as UTF-8 and
   obeys escape sequences, and a file that grows too large is an error rather than the end. */
void nc_os_start_program(void);

/* Ends the process at once, from any thread, and shows the errors that were kept. */
_Noreturn void nc_os_end_program(int status);

/* A game that is started from a Windows desktop has no stderr. After the first call, what it writes there is kept, and
   is shown in a box by the second, or by a crash. Both do nothing where there is a stderr, or no desktop. */
void nc_os_keep_errors(NcStr title);
void nc_os_show_errors(void);

typedef struct {
    const char *const *arguments; /* ends with NULL; the first is searched on PATH; no shell is involved */
    NcStr folder;                 /* empty for the working folder */
    NcBytes input;
} NcRun;

typedef struct {
    int status; /* over 128 after a crash */
    NcStr out, err;
} NcRunResult;

/* Runs a program to its end, with its output kept in `arena`. Fails only where it cannot be started. */
NC_MUST_USE bool nc_os_run(NcArena *arena, NcRun run, NcRunResult *result, NcDiag *diag);
