/* `ncbuild build`, and the options and output that `watch` and `bundle` share with it. */
#include "ncbuild/builder.h"

#include "base/escape.h"
#include "base/number.h"
#include "base/path.h"
#include "os/process.h"
#include "project/file_kind.h"

enum { USUAL_CACHE_TIMEOUT = 5, LONGEST_CACHE_TIMEOUT = 3600, MOST_SHARDS = 4096 };

#define USUAL_CACHE_LIMIT (2ull << 30)

/* ---- Options ---- */

static bool read_shared_cache(NcCli *cli, NcSharedCacheOptions *shared) {
    int64_t seconds = USUAL_CACHE_TIMEOUT;
    if (!nc_cli_int(cli, "cache-timeout", 1, LONGEST_CACHE_TIMEOUT, &seconds))
        return false;
    *shared =
        (NcSharedCacheOptions){nc_str(nc_cli_value(cli, "cache")), nc_cli_has(cli, "cache-read-only"), seconds * 1000};
    size_t scheme = nc_str_find(shared->location, NC_STR("://"));
    if (scheme != NC_NOT_FOUND && !nc_http_is_url(shared->location))
        nc_cli_usage_error(cli, "--cache takes a folder, an http or https URL, or s3+https://HOST/BUCKET; not %.*s://",
                           (int)scheme, shared->location.data);
    else if (!nc_cli_has(cli, "cache") && (shared->read_only || nc_cli_has(cli, "cache-timeout")))
        nc_cli_usage_error(cli, "--cache-read-only and --cache-timeout need --cache");
    else
        return true;
    return false;
}

bool nc_build_read_options(NcCli *cli, NcBuildOptions *options) {
    *options = (NcBuildOptions){.preset = nc_str(nc_cli_value(cli, "preset")),
                                .cache_limit = USUAL_CACHE_LIMIT,
                                .strict = cli->strict,
                                .explain = nc_cli_has(cli, "explain")};
    if (!nc_command_read_workers(cli, &options->limits) || !read_shared_cache(cli, &options->shared) ||
        !nc_command_read_size(cli, "cache-limit", &options->cache_limit))
        return false;
    NcStr folder = nc_str(cli->arguments.count ? cli->arguments.items[0] : "");
    if (nc_os_file_info(folder).type == NC_FILE_MISSING)
        return NC_FAIL(&cli->diag, NC_CODE_IO, folder, "there is no such folder");
    return nc_project_find_root(&cli->arena, folder, nc_cli_value(cli, "project"), &options->root, &cli->diag);
}

bool nc_build_read_pack_options(NcCli *cli, NcBuildOptions *options) {
    options->profile = nc_command_profile(cli);
    options->pack = nc_str(nc_cli_value(cli, "pack"));
    options->output = nc_str(nc_cli_value(cli, "output"));
    return !options->output.size || nc_command_check_pack_path(cli, options->output);
}

static bool read_side_file(NcCli *cli, const char *option, NcStr *path) {
    *path = nc_str(nc_cli_value(cli, option));
    return nc_file_check_side_output(*path, option, &cli->diag);
}

static bool read_shard(NcCli *cli, NcBuildOptions *options) {
    const char *given = nc_cli_value(cli, "shard");
    if (!given)
        return true;
    NcStr total = nc_str(given);
    NcStr own = nc_str_cut(&total, '/');
    int64_t index = 0;
    int64_t count = 0;
    if (!nc_number_parse_int(total, 1, MOST_SHARDS, &count) || !nc_number_parse_int(own, 0, count - 1, &index))
        nc_cli_usage_error(cli, "--shard takes K/N, with K from 0 to N-1 and N at most %d, not '%s'", MOST_SHARDS,
                           given);
    else if (!options->shared.location.size || options->shared.read_only)
        nc_cli_usage_error(cli, "--shard needs a --cache that it can write to");
    else if (options->output.size || options->depfile.size)
        nc_cli_usage_error(cli, "a shard writes no pack, so it takes no --%s",
                           options->output.size ? "output" : "depfile");
    options->shard = (NcShard){(uint32_t)index, (uint32_t)count};
    return cli->diag.error_count == 0;
}

/* ---- Output ---- */

static void print_json(NcBuffer *out, const NcBuildOptions *options, const NcBuildResult *result) {
    NcJsonWriter json = {.out = out};
    nc_json_begin_object(&json, NULL);
    NcBuiltPackArray packs = result->packs;
    if (packs.count)
        nc_json_write_str(&json, "pack", packs.items[0].path);
    else
        nc_json_write_raw(&json, "pack", NC_STR("null"));
    if (packs.count && packs.items[packs.count - 1].name.size) {
        nc_json_begin_array(&json, "packs");
        for (size_t i = 0; i < packs.count; i++)
            nc_json_write_str(&json, NULL, packs.items[i].path);
        nc_json_end_array(&json);
    }
    if (result->is_pending)
        nc_json_write_bool(&json, "pending", true);
    for (int failed = 0; failed <= !result->ok; failed++) {
        nc_json_begin_array(&json, failed ? "failed" : "built");
        for (size_t i = 0; i < result->built.count; i++) {
            if (result->built.items[i].failed == failed)
                nc_json_write_str(&json, NULL, result->built.items[i].name);
        }
        nc_json_end_array(&json);
    }
    nc_json_write_int(&json, "cached", (int64_t)result->cached_count);
    if (options->shared.location.size) {
        nc_json_write_int(&json, "fetched", (int64_t)result->fetched_count);
        nc_json_write_int(&json, "stored", (int64_t)result->stored_count);
    }
    if (options->explain) {
        nc_json_begin_array(&json, "explain");
        for (size_t i = 0; i < result->built.count; i++) {
            nc_json_begin_object(&json, NULL);
            nc_json_write_str(&json, "name", result->built.items[i].name);
            nc_json_write_text(&json, "kind", result->built.items[i].kind);
            nc_json_write_str(&json, "reason", result->built.items[i].reason);
            nc_json_end_object(&json);
        }
        nc_json_end_array(&json);
    }
    nc_json_end_object(&json);
}

static void print_reasons(NcBuffer *out, const NcBuildResult *result) {
    for (size_t i = 0; i < result->built.count; i++) {
        const NcBuiltStep *step = &result->built.items[i];
        nc_escape_terminal(out, step->name);
        nc_buffer_format(out, " (%s): ", step->kind);
        nc_escape_terminal(out, step->reason);
        nc_buffer_put(out, '\n');
    }
}

static void print_packs(NcBuffer *out, NcBuiltPackArray packs) {
    for (size_t i = 0; i < packs.count; i++) {
        nc_escape_terminal(out, packs.items[i].path);
        nc_buffer_put_text(out, " (");
        nc_number_put_size(out, packs.items[i].size);
        nc_buffer_put_text(out, packs.items[i].is_pending   ? ") is updated for --watch"
                                : packs.items[i].is_written ? ")"
                                                            : ") is up to date");
        nc_buffer_put_text(out, packs.count > 1 ? "\n" : "");
    }
    if (packs.count > 1)
        nc_buffer_format(out, "%zu packs", packs.count);
}

static void print_summary(NcBuffer *out, const NcBuildOptions *options, const NcBuildResult *result,
                          int64_t elapsed_ns) {
    if (!result->ok) {
        nc_buffer_put_text(out, "The build failed");
    } else if (options->shard.count) {
        nc_buffer_format(out, "Shard %u/%u", options->shard.index, options->shard.count);
    } else {
        print_packs(out, result->packs);
    }
    size_t failed = 0;
    for (size_t i = 0; i < result->built.count; i++)
        failed += result->built.items[i].failed;
    nc_buffer_format(out, ": %zu built, %zu cached", result->built.count - failed, result->cached_count);
    if (failed)
        nc_buffer_format(out, ", %zu failed", failed);
    if (options->shared.location.size)
        nc_buffer_format(out, " (%zu from the shared cache, %zu added to it)", result->fetched_count,
                         result->stored_count);
    nc_buffer_format(out, ", in %.2f s\n", (double)elapsed_ns / 1e9);
}

void nc_build_print(NcCli *cli, const NcBuildOptions *options, const NcBuildResult *result, int64_t elapsed_ns) {
    if (cli->diag_format == NC_DIAG_TEXT)
        nc_cli_flush_messages(cli);
    NcBuffer text = {0};
    if (nc_cli_has(cli, "json")) {
        print_json(&text, options, result);
    } else {
        if (options->explain)
            print_reasons(&text, result);
        if (result->ok || result->built.count || result->cached_count)
            print_summary(&text, options, result, elapsed_ns);
    }
    nc_command_say(cli, &text);
}

/* ---- The command ---- */

static int run_build(NcCli *cli) {
    int64_t began_ns = nc_os_clock_ns();
    NcBuildOptions options;
    if (!nc_build_read_options(cli, &options) || !nc_build_read_pack_options(cli, &options) ||
        !read_side_file(cli, "depfile", &options.depfile) || !read_side_file(cli, "trace", &options.trace) ||
        !read_shard(cli, &options))
        return NC_EXIT_TROUBLE;
    NcBuildResult result;
    nc_build(&options, &result, &cli->diag);
    nc_build_print(cli, &options, &result, nc_os_clock_ns() - began_ns);
    int status = result.ok ? NC_EXIT_OK : NC_EXIT_INPUT;
    nc_build_free(&result);
    return status;
}

const NcCommand nc_build_command = {
    .name = "build",
    .arguments = "[DIR]",
    .max_arguments = 1,
    .summary = "Build a project into its packs",
    .details =
        "Starts from what project.json includes, and cooks all that is referenced. Only what changed is cooked "
        "again, and the same sources always give the same bytes. A build that fails leaves the old packs as they were.",
    .example = "ncbuild build\nncbuild build my-game --profile release -o game.ncpak\n"
               "ncbuild build --preset low --pack dlc1\nncbuild build --cache /mnt/team/cache --shard 3/8",
    .options =
        (const NcOption[]){
            NC_OPTIONS_PACKS,
            NC_OPTIONS_BUILDING,
            {.name = "shard", .value = "K/N", .help = "Cook only share K, from 0, of N into the shared cache"},
            {.name = "depfile", .value = "FILE", .help = "Write what the packs depend on, for Make or Ninja"},
            {.name = "trace", .value = "FILE", .help = "Write where the time went, in Chrome's trace format"},
            {0},
        },
    .run = run_build,
};
