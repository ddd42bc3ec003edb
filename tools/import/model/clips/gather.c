#include "import/model/clips/gather.h"

#include "base/glob.h"
#include "base/path.h"
#include "import/model/clips/curve.h"
#include "import/model/clips/match.h"
#include "project/file_kind.h"
#include "json/json.h"

typedef struct {
    NcRawModel *model;
    const NcJson *patterns; /* of `clips`, or NULL */
    NcMap taken;            /* for nc_raw_unique_name */
    NcStrArray names;       /* of every clip, kept or not */
    uint64_t key_count;
} Gatherer;

/* ---- The clips of one file ---- */

static bool is_wanted(const Gatherer *gatherer, NcStr name) {
    for (const NcJson *pattern = nc_json_first(gatherer->patterns); pattern; pattern = pattern->next)
        if (nc_str_equal(nc_json_string(pattern), name) || nc_glob_match_text(nc_json_string(pattern), name))
            return true;
    return !gatherer->patterns;
}

/* Products of two values must still fit a float, as for positions. */
static bool are_in_range(const float *values, size_t count) {
    bool ok = true;
    for (size_t i = 0; i < count; i++)
        ok &= fabsf(values[i]) <= 1e15f;
    return ok;
}

/* A model whose animation is broken still has its shape, so only the clip is left out. */
static bool is_sound(const NcRawModel *file, const NcRawClip *clip) {
    for (const NcRawTrack *track = clip->tracks; track < clip->tracks + clip->track_count; track++) {
        bool is_in_order = true;
        for (size_t i = 1; i < track->key_count; i++)
            is_in_order &= track->times[i - 1] <= track->times[i];
        bool is_finite =
            are_in_range(track->times, track->key_count) && are_in_range(track->values, nc_curve_size(track));
        if (is_finite && is_in_order)
            continue;
        nc_diag_advise(&file->import->diag, NC_CODE_NOT_IMPORTED, nc_location_file(file->import->request.path),
                       "clip '%.*s' is left out: the keys of node '%.*s' are %s", NC_STR_ARG(clip->name),
                       NC_STR_ARG(file->nodes.items[track->node].name),
                       is_finite ? "out of order" : "not all numbers within 1e15");
        return false;
    }
    return true;
}

/* Names the clips of `file`, and leaves it only those that are wanted and sound. */
static bool choose(Gatherer *gatherer, NcRawModel *file) {
    size_t kept = 0;
    for (size_t i = 0; i < file->clips.count; i++) {
        NcRawClip clip = file->clips.items[i];
        NcArena *arena = &file->import->arena;
        clip.name = nc_raw_unique_name(&gatherer->taken, nc_raw_short_name(clip.name, NC_STR("clip")), arena);
        clip.duration = fmaxf(fminf(clip.duration, 1e15f), 0);
        NC_ARRAY_PUSH(&gatherer->names, clip.name);
        if (!is_wanted(gatherer, clip.name))
            continue;
        for (size_t k = 0; k < clip.track_count; k++)
            gatherer->key_count += clip.tracks[k].key_count;
        if (!nc_raw_check_keys(gatherer->model, gatherer->key_count))
            return false;
        if (is_sound(file, &clip))
            file->clips.items[kept++] = clip;
    }
    file->clips.count = kept;
    return true;
}

/* ---- Other files ---- */

/* Exporters leave empty takes beside the real one, which would keep it from being the file's only clip. */
static void name_after_file(NcRawModel *file, NcStr path) {
    size_t kept = 0;
    for (size_t i = 0; i < file->clips.count; i++)
        if (file->clips.items[i].track_count)
            file->clips.items[kept++] = file->clips.items[i];
    file->clips.count = kept;
    if (kept == 1)
        file->clips.items[0].name = nc_path_stem(path);
    if (kept == 0)
        nc_diag_warning(&file->import->diag, NC_CODE_NOT_IMPORTED, nc_location_file(path),
                        "`clips_from` names this file, but it has no clips");
}

/* The file is read as an import of its own, so that messages name it. */
static bool take_clips_of(Gatherer *gatherer, NcStr path) {
    NcImport *import = gatherer->model->import, other = {.request = import->request, .files = import->files};
    other.request.path = path;
    other.request.outline = false; /* which clips there are depends on their tracks */
    NcRawModel file;
    bool ok = nc_raw_load_clips(&file, &other);
    if (ok) {
        name_after_file(&file, path);
        ok = choose(gatherer, &file);
    }
    if (ok)
        nc_clips_match(gatherer->model, &file);
    nc_raw_free(&file);
    nc_diag_append(&import->diag, &other.diag);
    nc_arena_adopt(&import->arena, &other.arena);
    nc_import_free(&other);
    return ok;
}

static size_t depth_of(NcStr path) {
    size_t depth = 0;
    for (size_t i = 0; i < path.size; i++)
        depth += path.data[i] == '/';
    return depth;
}

/* Lists no folder that lies deeper than the pattern can reach, since the step then depends on each one. */
static void find_matches(NcImport *import, NcStr pattern, NcStrArray *paths) {
    enum { MAX_DEPTH = 32 }; /* links may lead in a circle */
    size_t depth = nc_str_find(pattern, NC_STR("**")) == NC_NOT_FOUND ? depth_of(pattern) : MAX_DEPTH;
    NcStrArray folders = {0};
    NC_ARRAY_PUSH(&folders, nc_glob_folder(pattern));
    for (size_t next = 0; next < folders.count; next++) {
        NcFolderList list = {0};
        if (import->files.list(import->files.context, folders.items[next], NC_LIST_ALL, &list) != NC_LOOKUP_FOUND)
            continue;
        for (size_t i = 0; i < list.count; i++) {
            NcStr path = nc_path_join(&import->arena, folders.items[next], list.items[i].name);
            bool is_hidden = nc_str_starts_with(list.items[i].name, NC_STR("."));
            if (list.items[i].type == NC_FILE_FOLDER && !is_hidden && depth_of(path) < depth)
                NC_ARRAY_PUSH(&folders, path);
            else if (list.items[i].type != NC_FILE_FOLDER && nc_glob_match(pattern, path) &&
                     nc_file_kind(nc_import_content_name(import, path)) == NC_ASSET_MODEL)
                NC_ARRAY_PUSH(paths, path);
        }
    }
    NC_ARRAY_FREE(&folders);
}

static bool take_other_files(Gatherer *gatherer) {
    NcImport *import = gatherer->model->import;
    NcStr own = import->request.path, setting = import->request.settings.clips_from;
    const NcJson *patterns = setting.size ? nc_json_parse_text(setting, &import->arena) : NULL;
    NcStrArray paths = {0};
    for (const NcJson *item = nc_json_first(patterns); item; item = item->next) {
        NcStr pattern = nc_json_string(item);
        size_t before = paths.count;
        if (nc_glob_has_wildcard(pattern))
            find_matches(import, pattern, &paths);
        else
            NC_ARRAY_PUSH(&paths, pattern);
        if (paths.count == before)
            nc_diag_warning(&import->diag, NC_CODE_MISSING_FILE, nc_location_file(own),
                            "no model matches '%.*s' of `clips_from`", NC_STR_ARG(pattern));
    }
    NC_ARRAY_SORT(&paths, nc_str_compare_items);
    bool ok = true;
    for (size_t i = 0; ok && i < paths.count; i++)
        if (!nc_str_equal(paths.items[i], own) && (i == 0 || !nc_str_equal(paths.items[i], paths.items[i - 1])))
            ok = take_clips_of(gatherer, paths.items[i]);
    NC_ARRAY_FREE(&paths);
    return ok;
}

/* ---- All of them ---- */

/* One rule may cover models with different clips, so this is no warning. */
static void note_idle_patterns(const Gatherer *gatherer) {
    NcImport *import = gatherer->model->import;
    for (const NcJson *item = nc_json_first(gatherer->patterns); item && gatherer->names.count; item = item->next) {
        NcSuggestion suggestion = {.typed = nc_json_string(item)};
        bool is_used = false;
        for (size_t i = 0; !is_used && i < gatherer->names.count; i++) {
            NcStr name = gatherer->names.items[i];
            is_used = nc_str_equal(suggestion.typed, name) || nc_glob_match_text(suggestion.typed, name);
            nc_suggest_offer(&suggestion, name);
        }
        if (is_used)
            continue;
        nc_diag_note(&import->diag, NC_CODE_NOT_IMPORTED, nc_location_file(import->request.path),
                     "no clip matches '%.*s' of `clips`", NC_STR_ARG(suggestion.typed));
        if (suggestion.best.size)
            nc_diag_suggest(&import->diag, suggestion.best);
        else
            nc_diag_hint(&import->diag, "the first clip is called '%.*s'", NC_STR_ARG(gatherer->names.items[0]));
    }
}

static int compare_tracks(const void *a_item, const void *b_item) {
    const NcRawTrack *a = a_item, *b = b_item;
    if (a->node != b->node)
        return NC_COMPARE(a->node, b->node);
    return a->kind != b->kind ? NC_COMPARE(a->kind, b->kind) : NC_COMPARE(a->target, b->target);
}

bool nc_clips_gather(NcRawModel *model) {
    NcImport *import = model->import;
    NcStr setting = import->request.settings.clips;
    Gatherer gatherer = {.model = model, .patterns = setting.size ? nc_json_parse_text(setting, &import->arena) : NULL};
    bool ok = choose(&gatherer, model) && take_other_files(&gatherer);
    if (ok)
        note_idle_patterns(&gatherer);
    for (size_t i = 0; i < model->clips.count; i++)
        nc_sort(model->clips.items[i].tracks, model->clips.items[i].track_count, sizeof(NcRawTrack), compare_tracks);
    nc_map_free(&gatherer.taken);
    NC_ARRAY_FREE(&gatherer.names);
    return ok;
}
