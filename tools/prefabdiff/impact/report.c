/* An impact as text, Markdown and JSON. */
#include "prefabdiff/impact/impact.h"

#include "base/escape.h"

enum { SHOWN_COMMIT_DIGITS = 10 };

const char *nc_finding_name(NcFindingKind kind) {
    static const char *const names[NC_FINDING_KIND_COUNT] = {"masked", "dangling", "retargeted", "addition"};
    return names[kind];
}

static bool has_moved(const NcImpactFile *file) {
    return !nc_str_equal(file->name, file->old_name);
}

static const char *status_of(const NcImpactFile *file) {
    if (!file->versions[NC_BEFORE] || !file->versions[NC_AFTER])
        return file->versions[NC_AFTER] ? "added" : "removed";
    return has_moved(file) ? "moved" : file->changes.entities.count ? "changed" : "unchanged";
}

static bool is_scene(const NcImpactFile *file) {
    return file->kind == NC_ASSET_SCENE;
}

NcStr nc_impact_headline(const NcImpact *impact, NcArena *arena) {
    size_t scenes = 0;
    for (size_t i = 0; i < impact->affected.count; i++)
        scenes += is_scene(impact->affected.items[i]);
    size_t prefabs = impact->affected.count - scenes;
    return nc_str_format(arena, "%zu scene%s and %zu prefab%s affected since %.*s (%s)", scenes, scenes == 1 ? "" : "s",
                         prefabs, prefabs == 1 ? "" : "s", SHOWN_COMMIT_DIGITS, impact->base.commit.data,
                         impact->revision);
}

NcStr nc_impact_file_summary(const NcImpactFile *file, NcArena *arena) {
    NcBuffer text = {0};
    if (!file->versions[NC_BEFORE] || !file->versions[NC_AFTER])
        nc_buffer_put_text(&text, file->versions[NC_AFTER] ? "new file, " : "deleted file, ");
    if (has_moved(file))
        nc_buffer_format(&text, "moved from %.*s%s", NC_STR_ARG(file->old_name),
                         file->changes.entities.count ? ", " : "");
    if (!has_moved(file) || file->changes.entities.count)
        nc_changes_put_summary(&text, &file->changes);
    size_t counts[NC_FINDING_KIND_COUNT] = {0};
    for (size_t i = 0; i < file->findings.count; i++)
        counts[file->findings.items[i].kind]++;
    for (NcFindingKind kind = 0; kind < NC_FINDING_KIND_COUNT; kind++)
        if (counts[kind])
            nc_buffer_format(&text, ", %zu %s%s", counts[kind], nc_finding_name(kind),
                             kind == NC_FINDING_DRIFT + NC_DRIFT_ADDITION && counts[kind] > 1 ? "s" : "");
    return nc_buffer_finish(&text, arena);
}

NcStr nc_impact_move_line(const NcFileMove *move, NcArena *arena) {
    return nc_str_format(arena, "%.*s: moved from %.*s", NC_STR_ARG(move->names[NC_AFTER]),
                         NC_STR_ARG(move->names[NC_BEFORE]));
}

NcStr nc_impact_error_line(const NcMessage *message, NcArena *arena) {
    NcStr line = message->where.line ? nc_str_format(arena, ":%u", message->where.line) : NC_STR("");
    return nc_str_format(arena, "%.*s%.*s: %.*s [%s]", NC_STR_ARG(message->where.file), NC_STR_ARG(line),
                         NC_STR_ARG(message->text), nc_code_name(message->code));
}

static void put_finding(NcBuffer *out, const NcFinding *finding, NcArena *arena, bool color) {
    nc_text_put(out, nc_str_format(arena, "! %.*s", NC_STR_ARG(finding->id)),
                finding->kind == NC_FINDING_MASKED ? NC_STYLE_BOLD : NC_STYLE_BOLD ";" NC_STYLE_RED, color);
    nc_escape_terminal(out, nc_str_format(arena, " (%s) %.*s%s%.*s", nc_finding_name(finding->kind),
                                          NC_STR_ARG(finding->path), finding->path.size ? ": " : "",
                                          NC_STR_ARG(finding->text)));
    nc_buffer_put(out, '\n');
}

void nc_impact_put_text(NcBuffer *out, const NcImpact *impact, bool color) {
    NcArena scratch = {0};
    for (size_t i = 0; i < impact->affected.count; i++) {
        const NcImpactFile *file = impact->affected.items[i];
        nc_text_put(out, file->name, NC_STYLE_BOLD, color);
        nc_buffer_put_text(out, ": ");
        nc_escape_terminal(out, nc_impact_file_summary(file, &scratch));
        nc_buffer_put(out, '\n');
        nc_changes_put_text(out, &file->changes, color);
        for (size_t f = 0; f < file->findings.count; f++)
            put_finding(out, &file->findings.items[f], &scratch, color);
        if (file->changes.entities.count || file->findings.count)
            nc_buffer_put(out, '\n');
        nc_arena_reset(&scratch);
    }
    for (size_t i = 0; i < impact->moves.count; i++) {
        if (impact->moves.items[i].is_listed) {
            nc_escape_terminal(out, nc_impact_move_line(&impact->moves.items[i], &scratch));
            nc_buffer_put(out, '\n');
        }
    }
    for (size_t i = 0; i < impact->new_errors.messages.count; i++) {
        nc_text_put(out, NC_STR("new error: "), NC_STYLE_BOLD ";" NC_STYLE_RED, color);
        nc_escape_terminal(out, nc_impact_error_line(&impact->new_errors.messages.items[i], &scratch));
        nc_buffer_put(out, '\n');
    }
    nc_escape_terminal(out, nc_impact_headline(impact, &scratch));
    nc_buffer_put(out, '\n');
    nc_arena_free(&scratch);
}

/* What may be broken comes first, and is not folded, so that cutting the comment to its size keeps it. */
static void put_findings(NcMarkdown *page, const NcImpactFile *file, bool masked, bool *has_heading) {
    for (size_t i = 0; i < file->findings.count; i++) {
        const NcFinding *finding = &file->findings.items[i];
        if ((finding->kind == NC_FINDING_MASKED) != masked)
            continue;
        if (!*has_heading)
            nc_markdown_put(page, NC_STR("\n| Override in | Entity | Field | Now | Why |\n|---|---|---|---|---|\n"));
        *has_heading = true;
        NcStr cells[] = {finding->file, finding->id, finding->path, nc_str(nc_finding_name(finding->kind)),
                         finding->text};
        nc_markdown_put_row(page, cells, NC_COUNT_OF(cells));
    }
}

void nc_impact_put_markdown(NcMarkdown *page, const NcImpact *impact) {
    NcArena scratch = {0};
    NcBuffer heading = {0};
    nc_buffer_put_text(&heading, "### ");
    nc_escape_markdown(&heading, nc_impact_headline(impact, &scratch));
    nc_buffer_put(&heading, '\n');
    nc_markdown_put(page, nc_buffer_finish(&heading, &scratch));
    if (impact->new_errors.messages.count)
        nc_markdown_put(page, NC_STR("\n| New errors |\n|---|\n"));
    for (size_t i = 0; i < impact->new_errors.messages.count; i++)
        nc_markdown_put_row(page, (NcStr[]){nc_impact_error_line(&impact->new_errors.messages.items[i], &scratch)}, 1);
    bool has_heading = false;
    for (size_t i = 0; i < impact->affected.count; i++)
        put_findings(page, impact->affected.items[i], false, &has_heading);
    nc_markdown_put(page, NC_STR("\n"));
    for (size_t i = 0; i < impact->affected.count; i++) {
        const NcImpactFile *file = impact->affected.items[i];
        nc_markdown_begin_section(page, file->name, nc_impact_file_summary(file, &scratch));
        nc_markdown_put_changes(page, &file->changes);
        put_findings(page, file, true, &(bool){false});
        nc_markdown_end_section(page);
    }
    has_heading = false;
    for (size_t i = 0; i < impact->moves.count; i++) {
        if (!impact->moves.items[i].is_listed)
            continue;
        if (!has_heading)
            nc_markdown_put(page, NC_STR("\n| Moved from | To |\n|---|---|\n"));
        has_heading = true;
        nc_markdown_put_row(page, impact->moves.items[i].names, NC_VERSION_COUNT);
    }
    nc_markdown_finish(page);
    nc_arena_free(&scratch);
}

static void put_file_json(NcJsonWriter *json, const NcImpactFile *file) {
    nc_json_begin_object(json, NULL);
    nc_json_write_str(json, "name", file->name);
    nc_json_write_text(json, "status", status_of(file));
    if (has_moved(file))
        nc_json_write_str(json, "old_name", file->old_name);
    nc_changes_put_json(json, "entities", &file->changes);
    nc_json_begin_array(json, "overrides");
    for (size_t i = 0; i < file->findings.count; i++) {
        const NcFinding *finding = &file->findings.items[i];
        nc_json_begin_object(json, NULL);
        nc_json_write_text(json, "state", nc_finding_name(finding->kind));
        nc_json_write_str(json, "entity", finding->id);
        nc_json_write_str(json, "path", finding->path);
        nc_json_write_str(json, "file", finding->file);
        nc_json_write_str(json, "message", finding->text);
        nc_json_end_object(json);
    }
    nc_json_end_array(json);
    nc_json_end_object(json);
}

static void put_files_json(NcJsonWriter *json, const char *key, const NcImpact *impact, bool scenes) {
    nc_json_begin_array(json, key);
    for (size_t i = 0; i < impact->affected.count; i++)
        if (is_scene(impact->affected.items[i]) == scenes)
            put_file_json(json, impact->affected.items[i]);
    nc_json_end_array(json);
}

void nc_impact_put_json(NcBuffer *out, const NcImpact *impact) {
    NcJsonWriter json = {.out = out};
    nc_json_begin_object(&json, NULL);
    nc_json_write_str(&json, "base", impact->base.commit);
    put_files_json(&json, "scenes", impact, true);
    put_files_json(&json, "prefabs", impact, false);
    nc_json_begin_array(&json, "moved");
    for (size_t i = 0; i < impact->moves.count; i++) {
        if (!impact->moves.items[i].is_listed)
            continue;
        nc_json_begin_object(&json, NULL);
        nc_json_write_str(&json, "from", impact->moves.items[i].names[NC_BEFORE]);
        nc_json_write_str(&json, "to", impact->moves.items[i].names[NC_AFTER]);
        nc_json_end_object(&json);
    }
    nc_json_end_array(&json);
    nc_json_begin_array(&json, "new_errors");
    for (size_t i = 0; i < impact->new_errors.messages.count; i++) {
        const NcMessage *message = &impact->new_errors.messages.items[i];
        nc_json_begin_object(&json, NULL);
        nc_json_write_str(&json, "file", message->where.file);
        nc_json_write_int(&json, "line", message->where.line);
        nc_json_write_text(&json, "code", nc_code_name(message->code));
        nc_json_write_str(&json, "message", message->text);
        nc_json_end_object(&json);
    }
    nc_json_end_array(&json);
    nc_json_end_object(&json);
}
