#include "ncbuild/commands.h"

#include "base/escape.h"
#include "base/path.h"
#include "ncbuild/entry.h"
#include "ncbuild/growth.h"
#include "ncbuild/portrait.h"
#include "os/jobs.h"
#include "project/file_kind.h"

/* Only the largest entries get a picture, which bounds the page's size and the time to make it. */
enum { MOST_PICTURES = 400, PICTURE_SIDE = 128 };
enum { LARGEST_SHOWN = 10, WORST_SHOWN = 5, USERS_NAMED = 8, COPIES_NAMED = 4 };

#define DATA_MARK "{\"data\": \"goes here\"}"

static const uint8_t page[] = {
#include "tools/ncbuild/embed/report.html.inc"
};

/* The numbers in an entry's `info` that say what a lossy step cost. */
static const struct {
    const char *key, *heading, *unit;
    double worse; /* 1 where more is worse, and -1 where less is */
} losses[] = {
    {"psnr", "Images that compression changed most", "dB", -1},
    {"error", "Models that quantising moved most", "m", 1},
};

typedef struct {
    size_t index;
    uint64_t share; /* of the file: 0 where an earlier entry has the same blob */
    NcStr summary, picture;
    double losses[NC_COUNT_OF(losses)]; /* 0 for none */
} Row;

typedef struct {
    size_t count;
    uint64_t size, share;
} Total;

/* Entries with equal content. The pack holds it once, but a game that uses them all holds it once for each. */
typedef struct {
    NcEntryIndexArray entries;
    uint64_t size, waste; /* decoded: of one, and of all but one */
} Duplicates;

typedef struct {
    const NcPack *pack;
    NC_ARRAY(Duplicates) duplicates; /* the most wasteful first */
    Row *rows;                       /* largest first */
    size_t row_count;
    Total kinds[NC_ASSET_KIND_COUNT]; /* kinds of a later version count as NC_ASSET_NONE */
    uint64_t overhead;                /* the header, the table and padding */
} Report;

static int compare_largest_first(const void *left, const void *right) {
    const Row *a = left;
    const Row *b = right;
    return a->share != b->share ? NC_COMPARE(b->share, a->share) : NC_COMPARE(a->index, b->index);
}

/* Damage is for `verify` to report. */
static void read_losses(void *context, size_t index, unsigned thread) {
    (void)thread;
    const Report *report = context;
    Row *row = &report->rows[index];
    NcArena scratch = {0};
    NcDiag ignored = {0};
    const NcJson *info = nc_entry_info(report->pack, row->index, &scratch, &ignored);
    for (size_t i = 0; i < NC_COUNT_OF(losses); i++) {
        const NcJson *loss = nc_json_get(info, losses[i].key);
        row->losses[i] = loss ? nc_json_number(loss) : 0;
    }
    nc_entry_release(report->pack, row->index);
    nc_diag_free(&ignored);
    nc_arena_free(&scratch);
}

static int compare_most_waste_first(const void *left, const void *right) {
    const Duplicates *a = left;
    const Duplicates *b = right;
    return a->waste != b->waste ? NC_COMPARE(b->waste, a->waste) : NC_COMPARE(a->entries.items[0], b->entries.items[0]);
}

/* `groups` gives the duplicates of each entry that was the first with its content. */
static void add_duplicate(Report *report, NcIntMap *groups, size_t first, size_t index) {
    if (nc_int_map_get(groups, first) >= report->duplicates.count) {
        nc_int_map_put(groups, first, report->duplicates.count);
        NC_ARRAY_PUSH(&report->duplicates, (Duplicates){.size = nc_pack_entry(report->pack, first).blob.size});
        NC_ARRAY_PUSH(&NC_ARRAY_LAST(&report->duplicates).entries, first);
    }
    Duplicates *group = &report->duplicates.items[nc_int_map_get(groups, first)];
    NC_ARRAY_PUSH(&group->entries, index);
    group->waste += group->size;
}

static void free_report(Report *report) {
    for (size_t i = 0; i < report->duplicates.count; i++)
        NC_ARRAY_FREE(&report->duplicates.items[i].entries);
    NC_ARRAY_FREE(&report->duplicates);
}

static Report measure(const NcPack *pack, NcArena *arena) {
    Report report = {.pack = pack, .rows = NC_NEW_ARRAY(arena, Row, pack->entry_count), .overhead = pack->file.size};
    NcIntMap seen = {0}, groups = {0};
    for (size_t i = 0; i < pack->entry_count; i++) {
        NcPackEntry entry = nc_pack_entry(pack, i);
        if (entry.flags & NC_ENTRY_TOMBSTONE)
            continue;
        size_t first = nc_int_map_get(&seen, entry.blob.hash.low);
        uint64_t share = first == NC_NOT_FOUND ? entry.blob.stored.size : 0;
        if (first == NC_NOT_FOUND)
            nc_int_map_put(&seen, entry.blob.hash.low, i);
        else
            add_duplicate(&report, &groups, first, i);
        report.rows[report.row_count++] = (Row){.index = i, .share = share};
        Total *total = &report.kinds[entry.kind < NC_ASSET_KIND_COUNT ? entry.kind : NC_ASSET_NONE];
        *total = (Total){total->count + 1, total->size + entry.blob.size, total->share + share};
        report.overhead -= NC_MIN(share, report.overhead);
    }
    nc_int_map_free(&seen);
    nc_int_map_free(&groups);
    NC_ARRAY_SORT(&report.duplicates, compare_most_waste_first);
    nc_sort(report.rows, report.row_count, sizeof *report.rows, compare_largest_first);
    nc_jobs_run(report.row_count, read_losses, &report);
    return report;
}

/* ---- As text ---- */

static double percent(const Report *report, uint64_t bytes) {
    return 100 * (double)bytes / (double)report->pack->file.size;
}

static void print_kinds(NcBuffer *out, const Report *report, NcArena *arena) {
    Row order[NC_ASSET_KIND_COUNT];
    for (size_t kind = 0; kind < NC_ASSET_KIND_COUNT; kind++)
        order[kind] = (Row){.index = kind, .share = report->kinds[kind].share};
    nc_sort(order, NC_ASSET_KIND_COUNT, sizeof *order, compare_largest_first);
    nc_buffer_format(out, "\n%-9s %8s %11s %7s %11s\n", "Kind", "Entries", "Stored", "Share", "Decoded");
    for (size_t i = 0; i < NC_ASSET_KIND_COUNT; i++) {
        Total total = report->kinds[order[i].index];
        if (total.count)
            nc_buffer_format(out, "%-9s %8zu %11s %6.1f%% %11s\n", nc_asset_kind_name((NcAssetKind)order[i].index),
                             total.count, nc_command_size(arena, total.share), percent(report, total.share),
                             nc_command_size(arena, total.size));
    }
    nc_buffer_format(out, "%-18s %11s %6.1f%%\n", "table and padding", nc_command_size(arena, report->overhead),
                     percent(report, report->overhead));
}

static void print_entry(NcBuffer *out, NcCli *cli, const NcPack *pack, size_t index) {
    NcStr summary = nc_entry_summary(pack, index, &cli->arena, &cli->diag);
    nc_escape_terminal(out, nc_entry_shown_name(pack, index));
    nc_buffer_format(out, " (%s%s%s)\n", nc_asset_kind_name(nc_pack_entry(pack, index).kind), summary.size ? ", " : "",
                     summary.data);
}

static void print_worst(NcBuffer *out, NcCli *cli, const Report *report, size_t loss) {
    bool *is_shown = NC_NEW_ARRAY(&cli->arena, bool, report->row_count);
    for (size_t shown = 0; shown < WORST_SHOWN; shown++) {
        const Row *worst = NULL;
        for (const Row *row = report->rows; row < report->rows + report->row_count; row++) {
            if (row->losses[loss] > 0 && !is_shown[row - report->rows] &&
                (!worst || (row->losses[loss] - worst->losses[loss]) * losses[loss].worse > 0))
                worst = row;
        }
        if (!worst)
            return;
        is_shown[worst - report->rows] = true;
        if (shown == 0)
            nc_buffer_format(out, "\n%s\n", losses[loss].heading);
        nc_buffer_format(out, "%10.3g %-7s  ", worst->losses[loss], losses[loss].unit);
        print_entry(out, cli, report->pack, worst->index);
    }
}

static void print_duplicates(NcBuffer *out, const Report *report, NcArena *arena) {
    size_t count = report->duplicates.count;
    nc_buffer_put_text(out, count ? "\nDuplicates, which are stored once but loaded once for each name\n" : "");
    for (size_t i = 0; i < NC_MIN(count, (size_t)LARGEST_SHOWN); i++) {
        const NcEntryIndexArray *entries = &report->duplicates.items[i].entries;
        nc_buffer_format(out, "%10s x %-5zu  ", nc_command_size(arena, report->duplicates.items[i].size),
                         entries->count);
        for (size_t k = 0; k < NC_MIN(entries->count, (size_t)COPIES_NAMED); k++) {
            nc_buffer_put_text(out, k ? ", " : "");
            nc_escape_terminal(out, nc_entry_shown_name(report->pack, entries->items[k]));
        }
        nc_buffer_format(out, "%s (%s)\n", entries->count > COPIES_NAMED ? ", ..." : "",
                         nc_asset_kind_name(nc_pack_entry(report->pack, entries->items[0]).kind));
    }
    if (count > LARGEST_SHOWN)
        nc_buffer_format(out, "and %zu more, which --json lists\n", count - LARGEST_SHOWN);
}

/* In Markdown it is an indented block, in which names stay text. */
static void print_text(NcCli *cli, const Report *report, NcReportFormat format) {
    const NcPack *pack = report->pack;
    NcBuffer text = {0};
    nc_escape_terminal(&text, pack->path);
    nc_buffer_format(&text, ": %s in ", nc_command_size(&cli->arena, pack->file.size));
    nc_command_put_count(&text, report->row_count, "entry\n", "entries\n");
    print_kinds(&text, report, &cli->arena);
    nc_buffer_put_text(&text, report->row_count ? "\nLargest\n" : "");
    for (size_t i = 0; i < NC_MIN(report->row_count, (size_t)LARGEST_SHOWN); i++) {
        const Row *row = &report->rows[i];
        nc_buffer_format(&text, "%10s %6.1f%%  ", nc_command_size(&cli->arena, row->share),
                         percent(report, row->share));
        print_entry(&text, cli, pack, row->index);
    }
    for (size_t i = 0; i < NC_COUNT_OF(losses); i++)
        print_worst(&text, cli, report, i);
    print_duplicates(&text, report, &cli->arena);
    if (format == NC_REPORT_TEXT) {
        nc_command_say(cli, &text);
        return;
    }
    for (NcStr rest = nc_buffer_finish(&text, &cli->arena); rest.size;) {
        NcStr line = nc_str_cut(&rest, '\n');
        nc_buffer_format(&cli->out, "    %.*s\n", NC_STR_ARG(line));
    }
    nc_buffer_put(&cli->out, '\n');
}

/* ---- As JSON, which is also the page's data ---- */

static void write_row(NcJsonWriter *json, const NcPack *pack, const Row *row, NcEntryUsers users) {
    NcPackEntry entry = nc_pack_entry(pack, row->index);
    size_t first_user = users.first[row->index];
    size_t user_count = users.first[row->index + 1] - first_user;
    nc_json_begin_object(json, NULL);
    nc_json_write_str(json, "name", nc_entry_shown_name(pack, row->index));
    nc_json_write_text(json, "kind", nc_asset_kind_name(entry.kind));
    nc_json_write_int(json, "size", (int64_t)entry.blob.size);
    nc_json_write_int(json, "stored_size", (int64_t)row->share);
    nc_json_write_int(json, "user_count", (int64_t)user_count);
    nc_json_begin_array(json, "users");
    for (size_t i = 0; i < NC_MIN(user_count, (size_t)USERS_NAMED); i++)
        nc_json_write_str(json, NULL, nc_entry_shown_name(pack, users.users[first_user + i]));
    nc_json_end_array(json);
    for (size_t i = 0; i < NC_COUNT_OF(losses); i++) {
        if (row->losses[i] > 0)
            nc_json_write_number(json, losses[i].key, row->losses[i]);
    }
    if (row->summary.size)
        nc_json_write_str(json, "summary", row->summary);
    if (row->picture.size)
        nc_json_write_str(json, "picture", row->picture);
    nc_json_end_object(json);
}

static void write_duplicates(NcJsonWriter *json, const NcPack *pack, const Duplicates *group) {
    nc_json_begin_object(json, NULL);
    nc_json_write_text(json, "kind", nc_asset_kind_name(nc_pack_entry(pack, group->entries.items[0]).kind));
    nc_json_write_int(json, "size", (int64_t)group->size);
    nc_json_begin_array(json, "names");
    for (size_t i = 0; i < group->entries.count; i++)
        nc_json_write_str(json, NULL, nc_entry_shown_name(pack, group->entries.items[i]));
    nc_json_end_array(json);
    nc_json_end_object(json);
}

static void write_json(NcBuffer *out, const Report *report, NcArena *arena) {
    const NcPack *pack = report->pack;
    NcJsonWriter json = {.out = out};
    nc_json_begin_object(&json, NULL);
    nc_json_write_str(&json, "pack", nc_path_name(pack->path));
    nc_json_write_int(&json, "size", (int64_t)pack->file.size);
    nc_json_write_int(&json, "overhead", (int64_t)report->overhead);
    nc_json_begin_object(&json, "kinds");
    for (NcAssetKind kind = NC_ASSET_NONE; kind < NC_ASSET_KIND_COUNT; kind++) {
        if (!report->kinds[kind].count)
            continue;
        nc_json_begin_object(&json, nc_asset_kind_name(kind));
        nc_json_write_int(&json, "entries", (int64_t)report->kinds[kind].count);
        nc_json_write_int(&json, "size", (int64_t)report->kinds[kind].size);
        nc_json_write_int(&json, "stored_size", (int64_t)report->kinds[kind].share);
        nc_json_end_object(&json);
    }
    nc_json_end_object(&json);
    NcEntryUsers users = nc_entry_users(pack, arena);
    nc_json_begin_array(&json, "entries");
    for (size_t i = 0; i < report->row_count; i++)
        write_row(&json, pack, &report->rows[i], users);
    nc_json_end_array(&json);
    nc_json_begin_array(&json, "duplicates");
    for (size_t i = 0; i < report->duplicates.count; i++)
        write_duplicates(&json, pack, &report->duplicates.items[i]);
    nc_json_end_array(&json);
    nc_json_end_object(&json);
}

/* ---- As a page ---- */

typedef struct {
    NcArena arena;
    NcDiag diag;
} Desk;

typedef struct {
    const Report *report;
    Desk *desks; /* one for each thread */
} Illustration;

static NcStr make_picture(const NcPack *pack, size_t index, Desk *desk) {
    NcPackEntry entry = nc_pack_entry(pack, index);
    NcArena scratch = {0};
    NcBuffer png = {0};
    NcBuffer address = {0};
    NcCooked cooked = {.name = entry.name, .scratch = &scratch, .diag = &desk->diag};
    if (nc_pack_load(pack, index, &scratch, &cooked.blob, &desk->diag) &&
        nc_portrait_write(&png, pack, entry.kind, &cooked, PICTURE_SIDE)) {
        nc_buffer_put_text(&address, "data:image/png;base64,");
        nc_escape_base64(&address, nc_buffer_bytes(&png));
    }
    nc_buffer_free(&png);
    nc_arena_free(&scratch);
    return nc_buffer_finish(&address, &desk->arena);
}

static void illustrate_row(void *context, size_t index, unsigned thread) {
    const Illustration *illustration = context;
    const NcPack *pack = illustration->report->pack;
    Row *row = &illustration->report->rows[index];
    Desk *desk = &illustration->desks[thread];
    if (index < MOST_PICTURES)
        row->picture = make_picture(pack, row->index, desk);
    row->summary = nc_entry_summary(pack, row->index, &desk->arena, &desk->diag);
}

static void illustrate(NcCli *cli, const Report *report) {
    unsigned thread_count = nc_jobs_thread_count();
    Illustration illustration = {report, NC_NEW_ARRAY(&cli->arena, Desk, thread_count)};
    nc_jobs_run(report->row_count, illustrate_row, &illustration);
    for (Desk *desk = illustration.desks; desk < illustration.desks + thread_count; desk++) {
        nc_arena_adopt(&cli->arena, &desk->arena);
        nc_diag_append(&cli->diag, &desk->diag);
        nc_diag_free(&desk->diag);
    }
}

/* The data lies in a script element, which only a `<` could end. */
static bool write_page(NcCli *cli, const Report *report, NcStr path) {
    illustrate(cli, report);
    if (nc_cli_failed(cli))
        return false;
    NcStr template = {(const char *)page, sizeof page};
    size_t mark = nc_str_find(template, NC_STR(DATA_MARK));
    NcBuffer data = {0};
    NcBuffer html = {0};
    write_json(&data, report, &cli->arena);
    nc_buffer_put_str(&html, nc_str_slice(template, 0, mark));
    for (NcStr rest = nc_buffer_str(&data); rest.size;) {
        nc_buffer_put_str(&html, nc_str_cut(&rest, '<'));
        nc_buffer_put_text(&html, rest.size ? "\\u003c" : "");
    }
    nc_buffer_put_str(&html, nc_str_from(template, mark + strlen(DATA_MARK)));
    bool ok = nc_os_write_file(path, nc_buffer_bytes(&html), &cli->diag);
    nc_buffer_free(&html);
    nc_buffer_free(&data);
    return ok;
}

/* ---- The command ---- */

static bool read_options(NcCli *cli, NcReportFormat *format, uint64_t *most_growth) {
    NcStr given = nc_str(nc_cli_value(cli, "format"));
    *format = nc_str_is(given, "json") || nc_cli_has(cli, "json") ? NC_REPORT_JSON
              : nc_str_is(given, "markdown")                      ? NC_REPORT_MARKDOWN
                                                                  : NC_REPORT_TEXT;
    if (nc_cli_has(cli, "json") && given.size && !nc_str_is(given, "json"))
        nc_cli_usage_error(cli, "--json and --format %s ask for different things", given.data);
    else if (nc_cli_has(cli, "max-growth") && !nc_cli_has(cli, "base"))
        nc_cli_usage_error(cli, "--max-growth needs --base");
    else
        return nc_command_read_size(cli, "max-growth", most_growth);
    return false;
}

static int run_report(NcCli *cli) {
    NcReportFormat format = NC_REPORT_TEXT;
    uint64_t most_growth = UINT64_MAX;
    const char *base_path = nc_cli_value(cli, "base"), *page_path = nc_cli_value(cli, "html");
    NcPack pack = {0}, base = {0};
    bool ok = read_options(cli, &format, &most_growth) &&
              nc_file_check_side_output(nc_str(page_path), "html", &cli->diag) &&
              nc_entry_open_pack(&pack, nc_str(cli->arguments.items[0]), &cli->diag) &&
              (!base_path || nc_entry_open_pack(&base, nc_str(base_path), &cli->diag));
    if (ok && (!base_path || page_path)) {
        Report report = measure(&pack, &cli->arena);
        if (!base_path && format == NC_REPORT_JSON)
            write_json(&cli->out, &report, &cli->arena);
        else if (!base_path)
            print_text(cli, &report, format);
        ok = !page_path || write_page(cli, &report, nc_str(page_path));
        free_report(&report);
    }
    if (ok && base_path)
        nc_growth_report(cli, &pack, &base, format, most_growth);
    nc_pack_close(&base);
    nc_pack_close(&pack);
    return ok ? NC_EXIT_OK : NC_EXIT_INPUT;
}

const NcCommand nc_report_command = {
    .name = "report",
    .arguments = "PACK",
    .min_arguments = 1,
    .max_arguments = 1,
    .summary = "Show where the bytes of a pack go, or what has grown since another",
    .details = "Entries with equal content are stored once, and the bytes are counted for the first of them.",
    .example = "ncbuild report build/game.ncpak --html report.html\n"
               "ncbuild report new.ncpak --base old.ncpak --format markdown --max-growth 5M",
    .options =
        (const NcOption[]){
            {.name = "base", .value = "PACK", .help = "Show what was added, removed or changed since this pack"},
            {.name = "max-growth", .value = "SIZE", .help = "With --base: status 1 where it grew by more, such as 5M"},
            {.name = "format", .value = "text|markdown|json", .help = "markdown suits a pull-request comment"},
            {.name = "html",
             .value = "FILE",
             .help = "Also write one self-contained page, with a treemap and thumbnails"},
            NC_OPTION_JSON,
            {0},
        },
    .run = run_report,
};
