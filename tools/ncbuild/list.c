#include "ncbuild/commands.h"

#include "base/escape.h"
#include "base/utf8.h"
#include "ncbuild/entry.h"

enum { FLUSH_BYTES = 1 << 18, WIDEST_NAME_COLUMN = 60 };

static void write_hash(NcJsonWriter *json, const char *key, NcHash128 hash) {
    char text[NC_HASH_HEX_SIZE];
    nc_hash128_hex(hash, text);
    nc_json_write_text(json, key, text);
}

static void write_entry(NcCli *cli, NcJsonWriter *json, const NcPack *pack, size_t index) {
    NcPackEntry entry = nc_pack_entry(pack, index);
    nc_json_begin_object(json, NULL);
    nc_json_write_str(json, "name", nc_entry_shown_name(pack, index));
    nc_json_write_text(json, "kind", nc_asset_kind_name(entry.kind));
    nc_json_write_int(json, "size", (int64_t)entry.blob.size);
    nc_json_write_int(json, "stored_size", (int64_t)entry.blob.stored.size);
    write_hash(json, "hash", entry.blob.hash);
    nc_json_begin_object(json, "info");
    if (!nc_entry_describe(pack, index, json, &cli->diag))
        nc_json_write_bool(json, "damaged", true);
    nc_json_end_object(json);
    nc_json_end_object(json);
}

static void list_json(NcCli *cli, const NcPack *pack) {
    NcJsonWriter json = {.out = &cli->out};
    nc_json_begin_object(&json, NULL);
    nc_json_write_str(&json, "project", pack->info.project);
    nc_json_write_str(&json, "start", pack->info.start_scene);
    write_hash(&json, "hash", pack->info.hash);
    if (pack->info.is_patch)
        write_hash(&json, "base", pack->info.base_hash);
    nc_json_begin_array(&json, "entries");
    for (size_t i = 0; i < pack->entry_count; i++) {
        if (!(nc_pack_entry(pack, i).flags & NC_ENTRY_TOMBSTONE))
            write_entry(cli, &json, pack, i);
        if (cli->out.size >= FLUSH_BYTES)
            nc_cli_flush(cli);
    }
    nc_json_end_array(&json);
    if (pack->info.is_patch) {
        nc_json_begin_array(&json, "removed");
        for (size_t i = 0; i < pack->entry_count; i++) {
            NcPackEntry entry = nc_pack_entry(pack, i);
            if (!(entry.flags & NC_ENTRY_TOMBSTONE))
                continue;
            nc_json_begin_object(&json, NULL);
            nc_json_write_str(&json, "name", entry.name);
            nc_json_write_text(&json, "kind", nc_asset_kind_name(entry.kind));
            nc_json_end_object(&json);
        }
        nc_json_end_array(&json);
    }
    nc_json_end_object(&json);
}

static void list_text(NcCli *cli, const NcPack *pack) {
    size_t width = 0;
    for (size_t i = 0; i < pack->entry_count; i++)
        width = NC_MAX(width, NC_MIN(nc_utf8_length(nc_entry_shown_name(pack, i)), (size_t)WIDEST_NAME_COLUMN));
    NcArena scratch = {0};
    for (size_t i = 0; i < pack->entry_count; i++) {
        NcPackEntry entry = nc_pack_entry(pack, i);
        NcStr name = nc_entry_shown_name(pack, i);
        NcStr summary = nc_entry_summary(pack, i, &scratch, &cli->diag);
        nc_buffer_format(&cli->out, "%-8s %10s  ", nc_asset_kind_name(entry.kind),
                         entry.flags & NC_ENTRY_TOMBSTONE ? "removed"
                                                          : nc_command_size(&scratch, entry.blob.stored.size));
        nc_escape_terminal(&cli->out, name);
        if (summary.size) {
            nc_buffer_repeat(&cli->out, ' ', 2 + width - NC_MIN(width, nc_utf8_length(name)));
            nc_buffer_put_str(&cli->out, summary);
        }
        nc_buffer_put(&cli->out, '\n');
        nc_arena_reset(&scratch);
        if (cli->out.size >= FLUSH_BYTES)
            nc_cli_flush(cli);
    }
    nc_arena_free(&scratch);
}

static int run_list(NcCli *cli) {
    NcPack pack;
    if (!nc_entry_open_pack(&pack, nc_str(cli->arguments.items[0]), &cli->diag))
        return NC_EXIT_INPUT;
    if (nc_cli_has(cli, "json"))
        list_json(cli, &pack);
    else
        list_text(cli, &pack);
    nc_pack_close(&pack);
    return NC_EXIT_OK;
}

const NcCommand nc_list_command = {
    .name = "list",
    .arguments = "PACK",
    .min_arguments = 1,
    .max_arguments = 1,
    .summary = "List the entries of a pack",
    .details =
        "An entry is named by its source path. One file may be there as several kinds. An image with several uses "
        "has further entries, whose names end in #normal, #linear or #cutoutN.",
    .example = "ncbuild list build/game.ncpak\nncbuild list build/game.ncpak --json",
    .options = (const NcOption[]){NC_OPTION_JSON, {0}},
    .run = run_list,
};
