#include "history/history.h"

#include "base/limit.h"
#include "base/number.h"
#include "base/path.h"
#include "base/utf8.h"
#include "os/jobs.h"
#include "project/project.h"

#include <inttypes.h>

#define HISTORY_FOLDER NC_PROJECT_STATE_FOLDER "/history"
#define LOCK_FILE NC_PROJECT_STATE_FOLDER "/edit.lock"

/* Up to FEW_FILES are synced one by one. More are written in groups, with one sync of the file system for each, and
   the cores share a group FEW_FILES at a time. */
enum { FEW_FILES = 16, GROUP_FILES = 512 };

static const char *const state_names[] = {"done", "undone", "doing", "undoing"};

/* ---- The folder ---- */

static NcStr disk_path(NcHistory *history, NcStr path) {
    return nc_path_join(&history->arena, history->root, path);
}

static bool exists(NcHistory *history, NcStr path) {
    return nc_os_file_info(disk_path(history, path)).type != NC_FILE_MISSING;
}

/* Whether `end`, one of the two of a move, is there. Where they differ only in letter case and the disk ignores that,
   both seem to be, and only the folder's list can tell. */
static bool end_exists(NcHistory *history, NcChangesetMove move, NcStr end) {
    if (!nc_unicode_same_folded(move.from, move.to) || !exists(history, move.from) || !exists(history, move.to))
        return exists(history, end);
    NcArena scratch = {0};
    NcFolderList list;
    NcStr name = nc_path_name(end);
    bool is_there = !nc_os_list_folder(&scratch, disk_path(history, nc_path_folder(end)), &list, NULL) ||
                    bsearch(&name, list.items, list.count, sizeof *list.items, nc_str_compare_items);
    nc_arena_free(&scratch);
    return is_there;
}

static NcStr entry_path(NcHistory *history, NcHistoryEntry entry) {
    return nc_str_format(&history->arena, "%.*s/" HISTORY_FOLDER "/%08" PRIu64 ".%s.%zu", NC_STR_ARG(history->root),
                         entry.number, state_names[entry.state], entry.progress);
}

static bool parse_entry(NcStr name, NcHistoryEntry *entry) {
    int64_t number, progress;
    NcStr digits = nc_str_cut(&name, '.'), state = nc_str_cut(&name, '.');
    if (!nc_number_parse_int(digits, 1, INT64_MAX, &number) || !nc_number_parse_int(name, 0, INT32_MAX, &progress))
        return false;
    for (size_t i = 0; i < NC_COUNT_OF(state_names); i++) {
        *entry = (NcHistoryEntry){(uint64_t)number, (NcHistoryState)i, (size_t)progress};
        if (nc_str_is(state, state_names[i]))
            return true;
    }
    return false;
}

/* Returns whether a step is unfinished, or has yet to forget those that were undone before it. */
static bool list_entries(NcHistory *history) {
    NcFolderList list = {0};
    bool unfinished = false, any_undone = false;
    history->entries.count = 0;
    if (!nc_os_list_folder(&history->arena, disk_path(history, NC_STR(HISTORY_FOLDER)), &list, NULL))
        return false;
    for (size_t i = 0; i < list.count; i++) {
        NcHistoryEntry entry;
        if (list.items[i].type == NC_FILE_REGULAR && parse_entry(list.items[i].name, &entry)) {
            NC_ARRAY_PUSH(&history->entries, entry);
            unfinished |= entry.state >= NC_HISTORY_DOING || (entry.state == NC_HISTORY_DONE && any_undone);
            any_undone |= entry.state == NC_HISTORY_UNDONE;
        }
    }
    return unfinished;
}

static bool mark(NcHistory *history, NcHistoryEntry *entry, NcHistoryState state, size_t progress) {
    NcHistoryEntry marked = {entry->number, state, progress};
    if ((state != entry->state || progress != entry->progress) &&
        !nc_os_rename(entry_path(history, *entry), entry_path(history, marked), history->diag))
        return false;
    *entry = marked;
    return true;
}

/* Forgets what was undone before the latest step that is done, and the oldest steps beyond the limits. */
static void trim(NcHistory *history) {
    size_t kept = history->entries.count, done_count = 0;
    uint64_t bytes = 0;
    for (size_t i = history->entries.count; i-- > 0;) {
        NcHistoryEntry entry = history->entries.items[i];
        NcStr path = entry_path(history, entry);
        bool is_done = entry.state == NC_HISTORY_DONE;
        bytes += is_done ? nc_os_file_info(path).size : 0;
        if (done_count && (!is_done || done_count >= NC_HISTORY_STEP_LIMIT || bytes > NC_HISTORY_BYTE_LIMIT)) {
            nc_os_remove(path, NULL);
            continue;
        }
        done_count += is_done;
        history->entries.items[--kept] = entry;
    }
    history->entries.count -= kept;
    if (kept)
        memmove(history->entries.items, history->entries.items + kept, history->entries.count * sizeof(NcHistoryEntry));
}

/* A history may have come with someone else's project, and recovery writes unasked. */
static bool is_safe_path(NcHistory *history, NcStr path) {
    if (!path.size || memchr(path.data, '\0', path.size) || nc_path_is_absolute(path))
        return false;
    for (NcStr rest = path; rest.size; rest = nc_path_folder(rest)) {
        NcStr segment = nc_path_name(rest);
        if (nc_str_is(segment, "..") || nc_str_equal_folded(segment, NC_STR(".git")))
            return false;
    }
    while (path.size && !exists(history, path))
        path = nc_path_folder(path);
    return nc_path_is_within(nc_os_real_path(&history->arena, disk_path(history, path)), history->root, NULL);
}

bool nc_history_read(NcHistory *history, NcHistoryEntry entry, NcArena *arena, NcChangeset *step) {
    NcStr path = entry_path(history, entry);
    NcBytes bytes;
    if (!nc_os_read_file(arena, path, NC_LIMIT_SCENE_BYTES, &bytes, history->diag))
        return false;
    bool ok = nc_changeset_decode(arena, bytes, step) && entry.progress <= step->move_count;
    for (size_t i = 0; ok && i < step->move_count; i++)
        ok = is_safe_path(history, step->moves[i].from) && is_safe_path(history, step->moves[i].to);
    for (size_t i = 0; ok && i < step->file_count; i++)
        ok = is_safe_path(history, step->files[i].path);
    if (!ok) {
        nc_diag_error(history->diag, NC_CODE_HISTORY, nc_location_file(path), "this step of the history is damaged");
        nc_diag_hint(history->diag, "delete " HISTORY_FOLDER " to start a new history");
    }
    return ok;
}

/* ---- Taking a step ---- */

/* A step on its way to one side. */
typedef struct {
    NcHistory *history;
    NcHistoryEntry *entry;
    const NcChangeset *step;
    NcChangesetSide side;
    size_t moves_made;
    NcHistoryWrite *writes; /* for each file */
    bool *removes;
} Journey;

static Journey begin_journey(NcHistory *history, NcHistoryEntry *entry, const NcChangeset *step, NcChangesetSide side,
                             size_t moves_made) {
    return (Journey){history,
                     entry,
                     step,
                     side,
                     moves_made,
                     NC_NEW_ARRAY(&history->arena, NcHistoryWrite, step->file_count),
                     NC_NEW_ARRAY(&history->arena, bool, step->file_count)};
}

static NcStr present_path(const Journey *journey, NcStr path) {
    for (size_t i = journey->step->move_count; i-- > journey->moves_made;)
        path = nc_changeset_follow(&journey->history->arena, journey->step->moves[i], path, NC_CHANGESET_BEFORE);
    return path;
}

typedef enum { FILE_READY, FILE_ARRIVED, FILE_FOREIGN } Standing;

static bool is_on_side(const NcChangesetFile *file, bool is_there, uint64_t fingerprint, NcChangesetSide side) {
    return file->is_new && side == NC_CHANGESET_BEFORE ? !is_there : is_there && fingerprint == file->fingerprint[side];
}

/* Finds what must be written for one file. */
static Standing prepare_file(Journey *journey, size_t index) {
    NcHistory *history = journey->history;
    const NcChangesetFile *file = &journey->step->files[index];
    NcStr path = present_path(journey, file->path);
    NcBytes bytes = {0};
    bool is_there = exists(history, path);
    if (is_there && !nc_os_read_file(&history->arena, disk_path(history, path), NC_LIMIT_SCENE_BYTES, &bytes, NULL))
        return FILE_FOREIGN;
    NcStr whole = nc_str_from_bytes(bytes);
    uint64_t fingerprint = nc_changeset_fingerprint((NcChangesetText){&whole, 1});
    if (!is_on_side(file, is_there, fingerprint, (NcChangesetSide)!journey->side))
        return is_on_side(file, is_there, fingerprint, journey->side) ? FILE_ARRIVED : FILE_FOREIGN;
    journey->writes[index].old = bytes;
    journey->removes[index] = file->is_new && journey->side == NC_CHANGESET_BEFORE;
    if (journey->removes[index] || file->change_count == 0)
        return FILE_READY;
    return nc_changeset_apply(&history->arena, file, bytes, journey->side, &journey->writes[index].text) ? FILE_READY
                                                                                                         : FILE_FOREIGN;
}

/* Returns the first file that stands worse than `allowed`, or NULL. */
static const NcChangesetFile *prepare(Journey *journey, Standing allowed) {
    const NcChangesetFile *obstacle = NULL;
    for (size_t i = 0; i < journey->step->file_count; i++) {
        if (prepare_file(journey, i) > allowed && !obstacle)
            obstacle = &journey->step->files[i];
    }
    return obstacle;
}

static void remove_new_folders(NcHistory *history, NcStr path, NcStr old_folder) {
    for (path = nc_path_folder(path); path.size > old_folder.size; path = nc_path_folder(path)) {
        if (nc_os_file_info(disk_path(history, path)).type == NC_FILE_FOLDER)
            nc_os_remove(disk_path(history, path), NULL);
    }
}

static bool syncs_together(const NcChangeset *step) {
    return step->file_count > FEW_FILES && nc_os_can_sync_file_system();
}

/* Some files of a group, which one job writes and a later one puts in place. */
typedef struct {
    const Journey *journey;
    size_t first, end;
    NcOutputFile outputs[FEW_FILES];
    size_t output_count, ended_count;
    NcDiag diag;
} Share;

static void write_share(void *shares, size_t index, unsigned worker) {
    (void)worker;
    Share *share = (Share *)shares + index;
    const Journey *journey = share->journey;
    NcArena scratch = {0};
    for (size_t i = share->first; i < share->end; i++) {
        const NcChangesetFile *file = &journey->step->files[i];
        const NcHistoryWrite *write = &journey->writes[i];
        NcOutputFile *output = &share->outputs[share->output_count];
        if (!write->text.count)
            continue;
        if (!nc_os_output_open(output, nc_path_join(&scratch, journey->history->root, file->path), &share->diag))
            break;
        share->output_count++;
        output->skip_sync = syncs_together(journey->step);
        nc_os_output_expect(output, file->is_new ? NULL : &write->old);
        nc_os_output_write_pieces(output, write->text.pieces, write->text.count);
    }
    nc_arena_free(&scratch);
}

static void commit_share(void *shares, size_t index, unsigned worker) {
    (void)worker;
    Share *share = (Share *)shares + index;
    for (bool ok = true; ok && share->ended_count < share->output_count;)
        ok = nc_os_output_commit(&share->outputs[share->ended_count++], &share->diag);
}

/* Reports the first that failed. */
static bool shares_succeeded(const Share *shares, size_t count, NcDiag *diag) {
    for (size_t i = 0; i < count; i++) {
        if (shares[i].diag.error_count) {
            nc_diag_append(diag, &shares[i].diag);
            return false;
        }
    }
    return true;
}

/* Every file of a group is written before any replaces its target, so a full disk usually costs nothing to undo. */
static bool write_group(Journey *journey, size_t first, size_t end) {
    NcHistory *history = journey->history;
    size_t count = (end - first + FEW_FILES - 1) / FEW_FILES;
    Share *shares = nc_alloc(count, sizeof *shares);
    for (size_t i = 0; i < count; i++, first += FEW_FILES)
        shares[i] = (Share){journey, first, .end = NC_MIN(first + FEW_FILES, end)};
    nc_jobs_run(count, write_share, shares);
    bool ok = shares_succeeded(shares, count, history->diag) &&
              (!syncs_together(journey->step) || nc_os_sync_file_system(history->root, history->diag));
    if (ok)
        nc_jobs_run(count, commit_share, shares);
    ok = ok && shares_succeeded(shares, count, history->diag);
    for (Share *share = shares; share < shares + count; share++) {
        for (size_t i = share->ended_count; i < share->output_count; i++)
            nc_os_output_discard(&share->outputs[i]);
        nc_diag_free(&share->diag);
    }
    free(shares);
    return ok;
}

/* Other files have been written since this one was looked at, so it is looked at again. */
static bool remove_file(Journey *journey, size_t index) {
    NcStr path = journey->step->files[index].path;
    if (prepare_file(journey, index) == FILE_FOREIGN)
        return NC_FAIL(journey->history->diag, NC_CODE_HISTORY, path, "something else has changed it, so it stays");
    return nc_os_remove(disk_path(journey->history, path), journey->history->diag);
}

static bool write_texts(Journey *journey) {
    NcHistory *history = journey->history;
    const NcChangeset *step = journey->step;
    for (size_t first = 0; first < step->file_count; first += GROUP_FILES) {
        if (!write_group(journey, first, NC_MIN(step->file_count, first + GROUP_FILES)))
            return false;
    }
    for (size_t i = 0; i < step->file_count; i++) {
        if (journey->removes[i] && !remove_file(journey, i))
            return false;
        if (step->files[i].is_new && journey->side == NC_CHANGESET_BEFORE)
            remove_new_folders(history, step->files[i].path, step->files[i].old_folder);
    }
    return !syncs_together(step) || nc_os_sync_file_system(history->root, history->diag);
}

static bool can_move(NcHistory *history, NcChangesetMove move, NcChangesetSide side) {
    NcStr from = side == NC_CHANGESET_AFTER ? move.from : move.to,
          to = side == NC_CHANGESET_AFTER ? move.to : move.from;
    if (!end_exists(history, move, from))
        return NC_FAIL(history->diag, NC_CODE_HISTORY, from, "it is gone, so it cannot be moved");
    if (end_exists(history, move, to))
        return NC_FAIL(history->diag, NC_CODE_HISTORY, to, "it is in the way of %.*s", NC_STR_ARG(from));
    return true;
}

static bool make_move(NcHistory *history, NcChangesetMove move, NcChangesetSide side) {
    NcStr paths[] = {disk_path(history, move.from), disk_path(history, move.to)};
    bool ok = can_move(history, move, side) && nc_os_make_folders(nc_path_folder(paths[side]), history->diag) &&
              nc_os_move(paths[!side], paths[side], history->diag);
    if (!ok || side == NC_CHANGESET_BEFORE)
        remove_new_folders(history, move.to, move.old_folder);
    return ok;
}

static bool go_forward(Journey *journey) {
    NcHistory *history = journey->history;
    for (; journey->moves_made < journey->step->move_count; journey->moves_made++) {
        if (!mark(history, journey->entry, NC_HISTORY_DOING, journey->moves_made) ||
            !make_move(history, journey->step->moves[journey->moves_made], NC_CHANGESET_AFTER))
            return false;
    }
    return mark(history, journey->entry, NC_HISTORY_DOING, journey->moves_made) && write_texts(journey) &&
           mark(history, journey->entry, NC_HISTORY_DONE, 0);
}

static bool go_back(Journey *journey) {
    NcHistory *history = journey->history;
    if (journey->moves_made == journey->step->move_count &&
        !(mark(history, journey->entry, NC_HISTORY_UNDOING, journey->moves_made) && write_texts(journey)))
        return false;
    for (; journey->moves_made > 0; journey->moves_made--) {
        if (!mark(history, journey->entry, NC_HISTORY_UNDOING, journey->moves_made - 1) ||
            !make_move(history, journey->step->moves[journey->moves_made - 1], NC_CHANGESET_BEFORE))
            return false;
    }
    return mark(history, journey->entry, NC_HISTORY_UNDONE, 0);
}

static bool go(Journey *journey) {
    return journey->side == NC_CHANGESET_AFTER ? go_forward(journey) : go_back(journey);
}

/* Returns to the side that a journey came from, leaving alone what something else has changed. */
static bool turn_back(const Journey *journey) {
    Journey back = begin_journey(journey->history, journey->entry, journey->step, (NcChangesetSide)!journey->side,
                                 journey->moves_made);
    prepare(&back, FILE_FOREIGN);
    return go(&back);
}

/* ---- Recovery ---- */

static void sweep_temporaries(const Journey *journey) {
    NcHistory *history = journey->history;
    NcMap swept = {0};
    for (size_t i = 0; i < journey->step->file_count; i++) {
        NcStr folder = nc_path_folder(present_path(journey, journey->step->files[i].path));
        if (nc_map_add(&swept, folder, i) == i)
            nc_os_remove_stale_outputs(disk_path(history, folder));
    }
    nc_map_free(&swept);
}

static bool recover_entry(NcHistory *history, NcHistoryEntry *entry) {
    NcChangeset step;
    if (!nc_history_read(history, *entry, &history->arena, &step))
        return false;
    size_t moves_made = entry->progress;
    if (moves_made < step.move_count) {
        NcChangesetMove move = step.moves[moves_made];
        moves_made += end_exists(history, move, move.to) && !end_exists(history, move, move.from);
    }
    NcChangesetSide side = entry->state == NC_HISTORY_DOING ? NC_CHANGESET_AFTER : NC_CHANGESET_BEFORE;
    Journey journey = begin_journey(history, entry, &step, side, moves_made);
    sweep_temporaries(&journey);
    const NcChangesetFile *foreign = prepare(&journey, FILE_ARRIVED);
    bool finished = !foreign && go(&journey);
    if (!finished && !turn_back(&journey))
        return false;
    nc_diag_note(history->diag, NC_CODE_HISTORY, (NcLocation){0}, "%s that was cut short has been %s: %.*s",
                 side == NC_CHANGESET_AFTER ? "an edit" : "an undo", finished ? "finished" : "rolled back",
                 NC_STR_ARG(step.description));
    if (foreign)
        nc_diag_hint(history->diag, "%.*s had been changed since, and is left as it was", NC_STR_ARG(foreign->path));
    return true;
}

static bool lock_and_recover(NcHistory *history) {
    history->is_locked = nc_os_lock(&history->lock, disk_path(history, NC_STR(LOCK_FILE)), history->diag);
    if (!history->is_locked)
        return false;
    if (!list_entries(history))
        return true;
    for (size_t i = 0; i < history->entries.count; i++) {
        NcHistoryEntry *entry = &history->entries.items[i];
        if (entry->state >= NC_HISTORY_DOING && !recover_entry(history, entry))
            return false;
    }
    trim(history);
    return true;
}

static void unlock(NcHistory *history) {
    if (history->is_locked)
        nc_os_unlock(&history->lock);
    history->is_locked = false;
}

bool nc_history_open(NcHistory *history, NcStr root, bool to_write, NcDiag *diag) {
    *history = (NcHistory){.root = root, .diag = diag};
    bool ok = !(to_write || list_entries(history)) || lock_and_recover(history);
    if (!to_write)
        unlock(history);
    return ok;
}

void nc_history_close(NcHistory *history) {
    unlock(history);
    NC_ARRAY_FREE(&history->entries);
    nc_arena_free(&history->arena);
}

bool nc_history_recover(NcStr root, NcDiag *diag) {
    NcHistory history;
    bool ok = nc_history_open(&history, root, false, diag);
    nc_history_close(&history);
    return ok;
}

/* ---- Edits, undo and redo ---- */

bool nc_history_commit(NcHistory *history, const NcChangeset *step, const NcHistoryWrite *writes) {
    NC_ASSERT(history->is_locked);
    uint64_t number = history->entries.count ? NC_ARRAY_LAST(&history->entries).number + 1 : 1;
    NcHistoryEntry entry = {number, NC_HISTORY_DOING, 0};
    NcBuffer encoded = {0};
    nc_changeset_encode(&encoded, step);
    NcStr folder;
    bool ok = nc_project_make_state_folder(&history->arena, history->root, "history", &folder, history->diag) &&
              nc_os_write_file(entry_path(history, entry), nc_buffer_bytes(&encoded), history->diag);
    nc_buffer_free(&encoded);
    if (!ok)
        return false;
    Journey journey = begin_journey(history, &entry, step, NC_CHANGESET_AFTER, 0);
    nc_copy(journey.writes, writes, step->file_count * sizeof *writes);
    if (!go(&journey)) {
        if (turn_back(&journey))
            nc_os_remove(entry_path(history, entry), NULL);
        return false;
    }
    NC_ARRAY_PUSH(&history->entries, entry);
    trim(history);
    return true;
}

NcHistoryEntry *nc_history_next(NcHistory *history, NcChangesetSide side) {
    size_t first_undone = history->entries.count;
    while (first_undone > 0 && history->entries.items[first_undone - 1].state == NC_HISTORY_UNDONE)
        first_undone--;
    if (side == NC_CHANGESET_BEFORE)
        return first_undone > 0 ? &history->entries.items[first_undone - 1] : NULL;
    return first_undone < history->entries.count ? &history->entries.items[first_undone] : NULL;
}

bool nc_history_travel(NcHistory *history, NcHistoryEntry *entry, const NcChangeset *step, NcChangesetSide side) {
    bool forward = side == NC_CHANGESET_AFTER;
    Journey journey = begin_journey(history, entry, step, side, forward ? 0 : step->move_count);
    const NcChangesetFile *changed = prepare(&journey, FILE_READY);
    if (changed) {
        nc_diag_error(history->diag, NC_CODE_HISTORY, nc_location_file(present_path(&journey, changed->path)),
                      "something else has changed it, so this cannot be %s: %.*s", forward ? "redone" : "undone",
                      NC_STR_ARG(step->description));
        return false;
    }
    for (size_t i = 0; i < step->file_count; i++) {
        if (!nc_os_check_writable(disk_path(history, present_path(&journey, step->files[i].path)), history->diag))
            return false;
    }
    if (step->move_count && !can_move(history, step->moves[forward ? 0 : step->move_count - 1], side))
        return false;
    if (!history->is_locked || go(&journey))
        return true;
    turn_back(&journey);
    return false;
}
