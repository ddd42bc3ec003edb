/* The commands of ncbuild, and what several of them share. */
#pragma once

#include "base/cli.h"
#include "import/import.h"

extern const NcCommand nc_build_command, nc_watch_command, nc_cook_command;
extern const NcCommand nc_list_command, nc_extract_command, nc_verify_command, nc_why_command;
extern const NcCommand nc_init_command, nc_report_command, nc_patch_command, nc_bundle_command;

/* clang-format off */
#define NC_OPTION_JSON {.name = "json", .help = "Print JSON"}
#define NC_OPTION_PROFILE \
    {.name = "profile", .value = "dev|release", .help = "dev (the default) is used in place; release is small"}
#define NC_OPTIONS_WORKERS \
    {.name = "jobs", .letter = 'j', .value = "N", .help = "How many cores to use (default: all)"}, \
    {.name = "timeout", .value = "SECONDS", .help = "Stop an importer after this long (default: by the file's size)"}, \
    {.name = "memory-limit", .value = "SIZE", .help = "The memory of one importer, such as 2G (default: 3/4 of all)"}
/* clang-format on */

typedef struct {
    int64_t timeout_ns;
    uint64_t memory_limit;
} NcWorkerLimits;

/* Each adds a usage error on failure. The first reads NC_OPTIONS_WORKERS, and sets the thread count. */
NC_MUST_USE bool nc_command_read_workers(NcCli *cli, NcWorkerLimits *limits);
NC_MUST_USE bool nc_command_read_size(NcCli *cli, const char *option, uint64_t *size);
NC_MUST_USE bool nc_command_read_kind(NcCli *cli, const char *option, NcAssetKind *kind);

/* Refuses a path for a new pack that would overwrite a source file. */
NC_MUST_USE bool nc_command_check_pack_path(NcCli *cli, NcStr path);

NcProfile nc_command_profile(const NcCli *cli);

/* Prints lines for people: on stdout, unless a script is reading that. Frees `text`. */
void nc_command_say(NcCli *cli, NcBuffer *text);

/* "1 entry", "2 entries". */
void nc_command_put_count(NcBuffer *out, uint64_t count, const char *one, const char *many);

/* A size for people, in `arena`. */
const char *nc_command_size(NcArena *arena, uint64_t bytes);
