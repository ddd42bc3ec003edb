/* Shared by this folder alone. What is the same on every system lies in the folder itself, written over the nc_system_
   functions below, which linux/ and windows/ each supply. Those leave the reason for a failure in errno. */
#pragma once

#include "os/child.h"
#include "os/file.h"
#include "os/process.h"

#include <errno.h>
#include <pthread.h>

/* In place of an offset: where the last read or write ended. Only so can a pipe be used. */
enum { NC_IN_SEQUENCE = -1 };

typedef NC_ARRAY(NcFolderEntry) NcFolderEntryArray;

/* ---- Written once ---- */

/* Reports "cannot ACTION" with the reason in errno, where `diag` is not NULL. Returns false. */
bool nc_os_fail(NcDiag *diag, NcStr path, const char *action);

/* The first stops early only at the end of the file, and returns the bytes read, or -1. */
int64_t nc_os_read_fully(NcHandle handle, void *into, size_t size, int64_t offset);
bool nc_os_write_all(NcHandle handle, NcBytes bytes, int64_t offset);

/* Up to `limit` bytes from the start of a file, with a NUL after them. */
NcStr nc_os_read_back(NcArena *arena, NcHandle handle, size_t limit);

/* Opens a regular file for reading. On failure gives NC_NO_HANDLE, with the codes of nc_os_read_file. */
NcHandle nc_os_open_regular(NcStr path, NcFileInfo *info, NcDiag *diag);

/* Maps the first `size` bytes read-only, for nc_os_unmap_file. */
bool nc_os_map_handle(NcHandle handle, size_t size, NcBytes *mapping);

/* A hidden name beside `path` that no other writer picks, even from another machine, and that
   nc_os_remove_stale_outputs knows. Free it. */
char *nc_os_temporary_name(NcStr path);

/* Whether the file at `path` holds what the output expects to replace. */
bool nc_os_is_expected(const NcOutputFile *file, NcStr path);

/* ---- Each system's: files ---- */

const char *nc_system_error_text(int error);

typedef enum {
    NC_OPEN_READ,
    NC_OPEN_READ_AT_ONCE, /* without waiting for a pipe's writer */
    NC_OPEN_WRITE,        /* a device or a pipe */
    NC_OPEN_LOCK,         /* creates the file */
} NcOpenMode;

/* No handle passes to another program unless it is asked to. */
NcHandle nc_system_open(NcStr path, NcOpenMode mode);
NcHandle nc_system_stream(FILE *stream);

/* A file to write and read that no one else sees, and that goes with its last handle. */
NcHandle nc_system_open_scratch(void);

/* The last close of a large file that has no name frees its blocks, which can take a second. The second form does not
   wait for that. */
bool nc_system_close(NcHandle handle);
void nc_system_close_promptly(NcHandle handle);

/* Each returns how many bytes it moved, which may be fewer than `size`, or -1. A read gives 0 at the end. */
int64_t nc_system_read(NcHandle handle, void *into, size_t size, int64_t offset);
int64_t nc_system_write(NcHandle handle, const void *from, size_t size, int64_t offset);

/* Zeroed on failure. */
NcFileInfo nc_system_info(NcHandle handle);

/* Follows no link. */
NcFileType nc_system_entry_type(NcStr path);
bool nc_system_is_read_only(NcStr path);

/* NULL on failure. `size` is not 0. */
const void *nc_system_map(NcHandle handle, size_t size);
void nc_system_unmap(NcBytes mapping);

/* Appends the entries, "." and ".." among them, in any order. */
bool nc_system_list_folder(NcArena *arena, NcStr path, NcFolderEntryArray *entries);

/* The first and the last fail with EEXIST where the name is taken. */
bool nc_system_make_folder(NcStr path);
bool nc_system_remove(NcStr path);
bool nc_system_rename(NcStr from, NcStr to);
bool nc_system_move(NcStr from, NcStr to);

bool nc_system_lock(NcHandle handle);
void nc_system_unlock(NcHandle handle);

/* ---- Each system's: an output's life ---- */

/* Sets `handle` to a new file beside the target, with the target's permissions, and `temporary` if it has a name. */
bool nc_system_create_output(NcOutputFile *file);

/* Advice that a range is complete, so that the disk may start on it. */
void nc_system_start_sync(NcHandle handle, uint64_t offset, uint64_t size);
bool nc_system_sync(NcHandle handle);

/* From now on the file outlasts its handle, under the name `temporary`. */
bool nc_system_keep_output(NcOutputFile *file);

/* Renames it over the target, if that is as expected. Otherwise fails with EEXIST. */
bool nc_system_replace_expected(const NcOutputFile *file);

/* Makes a rename last, where the file system can. */
void nc_system_sync_folder(NcStr path);

/* ---- Each system's: threads and programs ---- */

bool nc_system_start_thread(pthread_t *thread, void *(*run)(void *context), void *context);
void nc_system_lower_thread_priority(void);

/* `on_crash` may end the process. If it returns, the crash goes to whoever handled it before. Call this once. */
void nc_system_catch_crashes(void (*on_crash)(void));

/* A program's input, output and errors. */
enum { NC_STREAM_COUNT = 3 };

/* Runs a program to its end. It reads its input from the start. */
bool nc_system_run(NcRun run, const NcHandle streams[NC_STREAM_COUNT], int *status);

typedef struct NcToolProcess NcToolProcess;

/* NULL on failure. The tool's output and errors go to one pipe. Closing leaves it running. */
NcToolProcess *nc_system_tool_start(NcTool tool, NcArena *arena);
void nc_system_tool_close(NcToolProcess *process);

/* Gives what it has printed, waiting up to `timeout_ms` for some. */
size_t nc_system_tool_read(NcToolProcess *process, void *into, size_t size, int timeout_ms);

/* If so, sets `fate`, `cause` and `status`. */
bool nc_system_tool_has_ended(NcToolProcess *process, NcToolEnd *end);

/* A number that changes while the tool, or anything that it has started, uses the processor. */
uint64_t nc_system_tool_activity(const NcToolProcess *process);

/* ---- The same for every system's children ---- */

#define NC_CHILD_FLAG "--nckit-child"

enum { NC_CHILD_LOG_LIMIT = 4096, NC_CHILD_SILENCE_SECONDS = 30 };
