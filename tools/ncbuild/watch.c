/* `ncbuild watch`. After a save, a large pack gets only an overlay, which takes as long as the change does. Once saves
   pause, and on the way out, an ordinary build settles the pack itself, and gives way to the next save. */
#include "ncbuild/builder.h"

#include "base/path.h"
#include "os/process.h"
#include "os/watch.h"

/* A save is often several changes: a build starts once they pause, or have gone on long enough. The inputs are also
   checked now and then without being told, for file systems that tell nothing. */
enum { PAUSE_MS = 8, LONGEST_BURST_MS = 250, CHECK_MS = 1000 };

typedef struct {
    NcCli *cli;
    NcBuildOptions options;
    NcWatcher *watcher;
    NcStamps *stamps; /* of the build that is waiting for a change, or NULL */
    NcHash128 last_messages;
    bool has_built, has_overlay;
} Watch;

static void watch_folders(Watch *watch, const NcStamps *stamps) {
    NcArena scratch = {0};
    for (size_t i = 0; i < stamps->items.count; i++) {
        const NcStamp *stamp = &stamps->items.items[i];
        if (stamp->is_folder && stamp->current)
            nc_os_watcher_add(watch->watcher, nc_path_join(&scratch, stamps->root, stamp->path), NULL);
        nc_arena_reset(&scratch);
    }
    nc_arena_free(&scratch);
}

/* Returns whether something other than the build's own output was touched. */
static bool wait_for_touch(Watch *watch, int timeout_ms) {
    NcArena scratch = {0};
    NcStrArray paths = {0};
    if (nc_os_watcher_wait(watch->watcher, timeout_ms, &scratch, &paths)) {
        int64_t deadline_ns = nc_os_clock_ns() + (int64_t)LONGEST_BURST_MS * NC_NS_PER_MS;
        while (nc_os_clock_ns() < deadline_ns && nc_os_watcher_wait(watch->watcher, PAUSE_MS, &scratch, &paths))
            continue;
    }
    bool touched = false;
    for (size_t i = 0; i < paths.count; i++) {
        NcStr name = nc_path_name(paths.items[i]);
        touched |= !nc_str_starts_with(name, NC_STR(".")) && !nc_stamps_is_output(NC_STR(""), name);
    }
    NC_ARRAY_FREE(&paths);
    nc_arena_free(&scratch);
    return touched;
}

/* A build that changed nothing and has nothing new to say is not worth a line. */
static void report(Watch *watch, const NcBuildResult *result, int64_t elapsed_ns) {
    NcCli *cli = watch->cli;
    NcBuffer encoded = {0};
    nc_diag_encode(&cli->diag, &encoded);
    NcHash128 messages = nc_hash128(encoded.data, encoded.size);
    nc_buffer_free(&encoded);
    bool is_news = !watch->has_built || (result->ok && result->built.count > 0) ||
                   !nc_hash128_equal(messages, watch->last_messages);
    for (size_t i = 0; i < result->packs.count; i++)
        is_news |= result->packs.items[i].is_written;
    if (is_news) {
        nc_build_print(cli, &watch->options, result, elapsed_ns);
        if (cli->diag_format != NC_DIAG_TEXT)
            nc_cli_flush_messages(cli);
        nc_cli_flush(cli);
    }
    nc_diag_free(&cli->diag);
    if (!watch->has_built)
        fputs("Watching for changes. Ctrl-C stops.\n", stderr);
    watch->last_messages = messages;
    watch->has_built = true;
}

static void build(Watch *watch, const NcBuildOptions *options, NcBuildResult *result) {
    int64_t began_ns = nc_os_clock_ns();
    nc_build(options, result, &watch->cli->diag);
    watch->has_overlay = result->is_pending || (watch->has_overlay && !result->ok);
    if (nc_os_interrupted() || result->gave_way)
        nc_diag_free(&watch->cli->diag);
    else
        report(watch, result, nc_os_clock_ns() - began_ns);
}

static bool has_new_save(void *context) {
    Watch *watch = context;
    return nc_os_interrupted() || (watch->stamps && wait_for_touch(watch, 0) && !nc_stamps_all_hold(watch->stamps));
}

/* Returns whether it was overtaken: by a save, or by a file that changed or was found damaged meanwhile. */
static bool settle(Watch *watch) {
    NcBuildOptions options = watch->options;
    options.may_overlay = false;
    options.gives_way = has_new_save;
    options.context = watch;
    NcBuildResult result;
    build(watch, &options, &result);
    bool was_overtaken = !result.ok && (result.gave_way || result.stamps.unsteady);
    nc_build_free(&result);
    return was_overtaken;
}

/* Writing a large pack keeps the disk busy for seconds, which slows even an editor's save, so it waits longer. */
static int64_t settling_delay_ns(const NcBuildResult *result) {
    enum { LEAST_MS = 900, BYTES_PER_FURTHER_MS = 256 << 10 };
    uint64_t size = 0;
    for (size_t i = 0; i < result->packs.count; i++)
        size += result->packs.items[i].is_pending ? result->packs.items[i].size : 0;
    return (int64_t)(LEAST_MS + size / BYTES_PER_FURTHER_MS) * NC_NS_PER_MS;
}

/* The first check covers what changed before the folders were watched. What a failed importer read is not among the
   stamps, so after a failure any touch will do. */
static void wait_for_change(Watch *watch, NcBuildResult *result) {
    watch_folders(watch, &result->stamps);
    if (result->stamps.unsteady)
        return;
    nc_stamps_drop_unused(&result->stamps);
    watch->stamps = &result->stamps;
    int64_t settle_ns = result->is_pending ? nc_os_clock_ns() + settling_delay_ns(result) : INT64_MAX;
    while (!nc_os_interrupted() && nc_stamps_all_hold(&result->stamps)) {
        if (nc_os_clock_ns() >= settle_ns) {
            settle_ns = INT64_MAX;
            if (settle(watch))
                return;
        } else if (wait_for_touch(watch, CHECK_MS) && !result->ok) {
            return;
        }
    }
}

static int run_watch(NcCli *cli) {
    Watch watch = {.cli = cli};
    if (!nc_build_read_options(cli, &watch.options) || !nc_build_read_pack_options(cli, &watch.options))
        return NC_EXIT_TROUBLE;
    watch.options.watching = true;
    watch.watcher = nc_os_watcher_create(&cli->diag);
    if (!watch.watcher)
        return NC_EXIT_TROUBLE;

    nc_os_catch_interrupts();
    while (!nc_os_interrupted()) {
        NcBuildResult result;
        build(&watch, &watch.options, &result);
        watch.options.may_overlay = true;
        if (!nc_os_interrupted())
            wait_for_change(&watch, &result);
        watch.stamps = NULL;
        nc_build_free(&result);
    }
    if (watch.has_overlay) {
        fputs("Writing the pack. Ctrl-C again leaves the last one.\n", stderr);
        nc_os_catch_interrupts();
        while (settle(&watch) && !nc_os_interrupted())
            continue;
    }
    nc_os_watcher_destroy(watch.watcher);

    /* Being told to stop is success, whatever was broken meanwhile. */
    nc_diag_free(&cli->diag);
    cli->raised_status = NC_EXIT_OK;
    return NC_EXIT_OK;
}

const NcCommand nc_watch_command = {
    .name = "watch",
    .arguments = "[DIR]",
    .max_arguments = 1,
    .summary = "Build a project again on every save",
    .details =
        "A mistake is reported and leaves the last good pack in place. Run `ncplay --watch` on the pack to see each "
        "change in the running game.",
    .example = "ncbuild watch &\nncplay --watch build/game.ncpak",
    .options =
        (const NcOption[]){
            NC_OPTIONS_PACKS,
            NC_OPTIONS_BUILDING,
            {0},
        },
    .run = run_watch,
};
