/* Small readers, chosen by the first byte: of a replay, settings, a script blob, a saved table, a pack's actions, a
   converter's list of prerequisites, and a Windows program. */
#include "fuzz.h"

#include "base/hash.h"
#include "build/convert/depfile.h"
#include "os/exe_file.h"
#include "pack/script.h"
#include "platform/replay.h"
#include "platform/settings.h"
#include "script/table_save.h"

/* What was read must read the same once it is written out. */
static void read_replay(NcBytes file, NcDiag *diag) {
    NcReplay replay = {0}, again = {0};
    NcBuffer text = {0};
    if (nc_replay_parse(&replay, NC_STR("input"), file, diag)) {
        for (size_t i = 0; i < replay.events.count; i++)
            nc_replay_put(&text, replay.events.items[i].frame, &replay.events.items[i].event);
        NC_ASSERT(nc_replay_parse(&again, NC_STR("record"), nc_buffer_bytes(&text), diag));
        NC_ASSERT(again.events.count == replay.events.count);
        for (size_t i = 0; i < replay.events.count; i++) {
            NcEvent a = replay.events.items[i].event, b = again.events.items[i].event;
            NC_ASSERT(a.kind == b.kind && a.code == b.code && a.value.x == b.value.x && a.value.y == b.value.y);
        }
    }
    nc_buffer_free(&text);
    nc_replay_free(&replay);
    nc_replay_free(&again);
}

static void read_settings(NcBytes file, NcDiag *diag) {
    NcSettings settings = nc_settings_default();
    NC_ASSERT(nc_settings_parse(&settings, NC_STR("folder/config.ini"), file, diag) == (diag->error_count == 0));
    nc_settings_free(&settings);
}

static void read_script(NcBytes file, NcDiag *diag) {
    NcArena arena = {0};
    NcScriptView view;
    NC_ASSERT(nc_script_open(&view, &arena, file, NC_STR("a.lua"), diag) == (diag->error_count == 0));
    nc_arena_free(&arena);
}

static void read_table(NcBytes body, NcDiag *diag) {
    NcBuffer file = {0};
    nc_buffer_append(&file, body.data, body.size);
    nc_buffer_append(&file, &(uint64_t){nc_hash64(body.data, body.size)}, sizeof(uint64_t));
    NcSandbox *sandbox = nc_sandbox_create(&(NcSandboxOptions){0}, diag);
    int top = lua_gettop(sandbox->lua);
    bool ok = nc_table_save_read(sandbox->lua, nc_buffer_bytes(&file));
    NC_ASSERT(lua_gettop(sandbox->lua) == top + ok);
    nc_sandbox_destroy(sandbox);
    nc_buffer_free(&file);
}

static void read_actions(NcBytes bytes, NcDiag *diag) {
    (void)diag;
    NcActionArray actions = {0};
    NcInput input = {0};
    (void)!nc_actions_decode(&actions, bytes);
    nc_input_set_actions(&input, actions);
    nc_input_free(&input);
}

static void read_depfile(NcBytes file, NcDiag *diag) {
    (void)diag;
    NcArena arena = {0};
    NcStrArray paths = {0};
    nc_depfile_parse(nc_str_from_bytes(file), &arena, &paths);
    for (size_t i = 0; i < paths.count; i++)
        NC_ASSERT(paths.items[i].size > 0);
    NC_ARRAY_FREE(&paths);
    nc_arena_free(&arena);
}

static void read_program(NcBytes file, NcDiag *diag) {
    (void)diag;
    NcStrArray imports = {0};
    NcBuffer copy = {0};
    nc_exe_list_imports(file, &imports);
    for (size_t i = 0; i < imports.count; i++)
        nc_buffer_put_str(&copy, imports.items[i]);
    if (nc_exe_is_program(file)) {
        copy.size = 0;
        nc_buffer_append(&copy, file.data, file.size);
        nc_exe_drop_console((uint8_t *)copy.data, copy.size);
    }
    nc_buffer_free(&copy);
    NC_ARRAY_FREE(&imports);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static void (*const readers[])(NcBytes, NcDiag *) = {read_replay,  read_settings, read_script, read_table,
                                                         read_actions, read_depfile,  read_program};
    NcDiag diag = {0};
    if (size > 0)
        readers[data[0] % NC_COUNT_OF(readers)]((NcBytes){data + 1, size - 1}, &diag);
    nc_diag_free(&diag);
    return 0;
}
