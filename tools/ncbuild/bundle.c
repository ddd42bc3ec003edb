#include "ncbuild/builder.h"

#include "base/escape.h"
#include "base/path.h"
#include "base/utf8.h"
#include "os/exe_file.h"
#include "os/installed.h"
#include "os/process.h"

#define PACK_NAME "game.ncpak"
#define SETTINGS_NAME "config.ini"

enum { LARGEST_TEXT = 16 << 20 };

static const uint8_t own_licence[] = {
#include "LICENSE.inc"
};

/* These two were on the machine that compiled nckit, and may be on no other. */
static const uint8_t cglm_licence[] = {
#include "cglm-licence.inc"
};

static const uint8_t font_licence[] = {
#include "dejavu-fonts-licence.inc"
};

typedef struct {
    NcArena *arena;
    NcDiag *diag;
    NcSystem system;
    NcStr root, folder, player;
    NcBytes program; /* the player's bytes */
    NcShippedFiles shipped;
} Bundle;

static bool put_file(const Bundle *bundle, NcStr name, NcBytes bytes) {
    return nc_os_write_file(nc_path_join(bundle->arena, bundle->folder, name), bytes, bundle->diag);
}

static bool copy_file(const Bundle *bundle, NcStr from, NcStr name) {
    NcBytes bytes;
    if (!nc_os_map_file(from, &bytes, bundle->diag))
        return false;
    bool ok = put_file(bundle, name, bytes);
    nc_os_unmap_file(bytes);
    return ok;
}

/* ---- Settings ---- */

/* Copies all but the section [packs], which the bundle sets itself. */
static void copy_settings(NcBuffer *out, NcStr text) {
    bool in_packs = false;
    while (text.size) {
        NcStr line = nc_str_cut_line(&text);
        NcStr content = nc_str_trim(line);
        bool is_heading = nc_str_starts_with(content, NC_STR("["));
        if (is_heading)
            in_packs = nc_str_equal_folded(nc_str_trim(nc_str_slice(content, 1, nc_str_find_char(content, ']'))),
                                           NC_STR("packs"));
        if (!in_packs) {
            nc_buffer_put_str(out, line);
            nc_buffer_put(out, '\n');
        }
    }
}

static bool write_settings(const Bundle *bundle, NcBuiltPackArray packs) {
    NcStr source = nc_path_join(bundle->arena, bundle->root, NC_STR(SETTINGS_NAME));
    NcBytes own = {0};
    if (nc_os_file_info(source).type != NC_FILE_MISSING &&
        !nc_os_read_file(bundle->arena, source, LARGEST_TEXT, &own, bundle->diag))
        return false;
    NcBuffer text = {0};
    copy_settings(&text, nc_text_plain_spaces(bundle->arena, nc_text_decode(bundle->arena, own, NULL)));
    nc_buffer_format(&text, "%s[packs]\npaths = " PACK_NAME "\n", text.size ? "\n" : "");
    for (size_t i = 1; i < packs.count; i++)
        nc_buffer_format(&text, "%s%.*s%s", i == 1 ? "optional = " : "", NC_STR_ARG(nc_path_name(packs.items[i].path)),
                         i + 1 < packs.count ? ", " : "\n");
    bool ok = put_file(bundle, NC_STR(SETTINGS_NAME), nc_buffer_bytes(&text));
    nc_buffer_free(&text);
    return ok;
}

/* ---- Licences and libraries ---- */

static bool copy_parts(const Bundle *bundle) {
    bool ok = true;
    for (size_t i = 0; ok && i < bundle->shipped.count; i++)
        ok = copy_file(bundle, bundle->shipped.items[i].path, bundle->shipped.items[i].name);
    return ok && put_file(bundle, NC_STR(NC_LICENCE_FOLDER "/nckit.txt"), (NcBytes){own_licence, sizeof own_licence}) &&
           put_file(bundle, NC_STR(NC_LICENCE_FOLDER "/cglm.txt"), (NcBytes){cglm_licence, sizeof cglm_licence}) &&
           put_file(bundle, NC_STR(NC_LICENCE_FOLDER "/dejavu-fonts.txt"),
                    (NcBytes){font_licence, sizeof font_licence});
}

static bool is_licence_file(NcStr name) {
    static const char *const starts[] = {"licen", "copying", "credits", "notice"};
    for (size_t i = 0; i < NC_COUNT_OF(starts); i++) {
        if (nc_str_equal_folded(nc_str_slice(name, 0, strlen(starts[i])), nc_str(starts[i])))
            return true;
    }
    return false;
}

static bool copy_licence_file(const Bundle *bundle, NcStr path, NcStr name) {
    if (nc_os_file_info(path).type == NC_FILE_REGULAR &&
        nc_path_is_within(nc_os_real_path(bundle->arena, path), bundle->root, NULL))
        return copy_file(bundle, path, nc_path_join(bundle->arena, NC_STR(NC_LICENCE_FOLDER "/game"), name));
    nc_diag_warning(bundle->diag, NC_CODE_NOT_PACKED, nc_location_file(path),
                    "this is left out of the bundle's licences, as it is no file within the project");
    return true;
}

/* What a folder holds lies beside the root's own licences. A name that is `taken` there goes under the folder's. */
static bool copy_licence_folder(const Bundle *bundle, NcStr folder, NcStr name, NcMap *taken) {
    NcFolderList list;
    bool ok = nc_os_list_folder(bundle->arena, folder, &list, bundle->diag);
    for (size_t i = 0; ok && i < list.count; i++) {
        NcFolderEntry entry = list.items[i];
        NcStr path = nc_path_join(bundle->arena, folder, entry.name), copy = entry.name;
        if (taken && nc_map_get(taken, copy) == NC_NOT_FOUND)
            nc_map_put(taken, copy, 0);
        else
            copy = nc_path_join(bundle->arena, name, copy);
        ok = entry.type == NC_FILE_FOLDER ? copy_licence_folder(bundle, path, copy, NULL)
                                          : copy_licence_file(bundle, path, copy);
    }
    return ok;
}

static bool copy_game_licences(const Bundle *bundle) {
    NcFolderList list;
    NcMap taken = {0};
    bool ok = nc_os_list_folder(bundle->arena, bundle->root, &list, bundle->diag);
    for (size_t i = 0; ok && i < list.count; i++)
        if (is_licence_file(list.items[i].name))
            nc_map_put(&taken, list.items[i].name, 0);
    for (size_t i = 0; ok && i < list.count; i++) {
        NcFolderEntry entry = list.items[i];
        NcStr path = nc_path_join(bundle->arena, bundle->root, entry.name);
        if (is_licence_file(entry.name))
            ok = entry.type == NC_FILE_FOLDER ? copy_licence_folder(bundle, path, entry.name, &taken)
                                              : copy_licence_file(bundle, path, entry.name);
    }
    nc_map_free(&taken);
    return ok;
}

/* ---- The player ---- */

static NcStr program_name(const Bundle *bundle, NcStr pack_path) {
    NcPack pack;
    NcStr name =
        nc_pack_open(&pack, pack_path, bundle->diag) ? nc_str_copy(bundle->arena, pack.info.project) : NC_STR("");
    nc_pack_close(&pack);
    static const char *const taken[] = {"", PACK_NAME, SETTINGS_NAME, NC_LICENCE_FOLDER, NC_LIBRARY_FOLDER};
    bool is_unfit = bundle->system == NC_SYSTEM_WINDOWS && nc_path_windows_fault(name);
    for (size_t i = 0; i < NC_COUNT_OF(taken); i++)
        is_unfit |= nc_str_is(name, taken[i]);
    return nc_str_format(bundle->arena, "%s%s", is_unfit ? "game" : name.data, nc_os_program_ending(bundle->system));
}

static bool read_player(Bundle *bundle) {
    NcDiag *diag = bundle->diag;
    NcLocation where = nc_location_file(bundle->player);
    if (nc_os_file_info(bundle->player).type != NC_FILE_REGULAR) {
        nc_diag_error(diag, NC_CODE_IO, where, "the player is not there");
        if (bundle->system == NC_THIS_SYSTEM)
            nc_diag_hint(diag, "ncplay belongs beside ncbuild; or name a program with --player");
        else if (bundle->system == NC_SYSTEM_WINDOWS)
            nc_diag_hint(diag, "run 'make windows' in nckit's source, and 'make install-windows' if nckit is "
                               "installed; or give --player the ncplay.exe of nckit for Windows");
        else
            nc_diag_hint(diag, "give --player the program of a bundle that was made on Linux");
        return false;
    }
    if (!nc_os_read_file(bundle->arena, bundle->player, UINT32_MAX, &bundle->program, diag))
        return false;
    if (nc_exe_is_program(bundle->program) == (bundle->system == NC_SYSTEM_WINDOWS))
        return true;
    if (bundle->system == NC_SYSTEM_WINDOWS) {
        nc_diag_error(diag, NC_CODE_USAGE, where, "the bundle is for Windows, but this is no 64-bit Windows program");
    } else {
        nc_diag_error(diag, NC_CODE_USAGE, where, "the bundle is for Linux, but this is a Windows program");
        nc_diag_hint(diag, "add --target windows");
    }
    return false;
}

static bool write_player(const Bundle *bundle, NcStr path) {
    NcBuffer copy = {0};
    nc_buffer_append(&copy, bundle->program.data, bundle->program.size);
    if (bundle->system == NC_SYSTEM_WINDOWS)
        nc_exe_drop_console((uint8_t *)copy.data, copy.size);
    bool ok = nc_os_write_file(path, nc_buffer_bytes(&copy), bundle->diag) && nc_os_make_executable(path, bundle->diag);
    nc_buffer_free(&copy);
    return ok;
}

/* ---- The command ---- */

static bool check_folder(NcCli *cli, const Bundle *bundle) {
    if (nc_os_file_info(nc_path_join(bundle->arena, bundle->folder, NC_STR(NC_PROJECT_FILE))).type == NC_FILE_MISSING &&
        !nc_str_equal(nc_os_real_path(bundle->arena, bundle->folder), bundle->root))
        return true;
    nc_cli_usage_error(cli, "'%s' is a project: give the bundle a folder of its own", bundle->folder.data);
    return false;
}

static bool check_pack_names(const Bundle *bundle, NcBuiltPackArray packs) {
    for (size_t i = 0; bundle->system == NC_SYSTEM_WINDOWS && i < packs.count; i++) {
        const char *fault = nc_path_windows_fault(nc_path_name(packs.items[i].path));
        if (fault)
            return NC_FAIL(bundle->diag, NC_CODE_USAGE, packs.items[i].path,
                           "give this pack another name: Windows cannot hold it, as %s", fault);
    }
    return true;
}

/* A demo that is bundled where the whole game was would otherwise give its other packs away. And Windows cannot remove
   the program of a game that is running, which stays under a temporary name. */
static void warn_of_leftovers(const Bundle *bundle, NcBuiltPackArray packs) {
    NcFolderList list;
    bool is_listed = nc_os_list_folder(bundle->arena, bundle->folder, &list, bundle->diag);
    for (size_t i = 0; is_listed && i < list.count; i++) {
        NcStr name = list.items[i].name;
        bool is_pack = nc_str_ends_with(name, NC_STR(".ncpak"));
        bool is_other = is_pack || nc_str_ends_with(name, NC_STR(".tmp"));
        for (size_t j = 0; j < packs.count; j++)
            is_other &= !nc_str_equal(name, nc_path_name(packs.items[j].path));
        if (is_other)
            nc_diag_warning(
                bundle->diag, NC_CODE_USAGE, nc_location_file(nc_path_join(bundle->arena, bundle->folder, name)),
                "this %s is no part of the bundle: remove it before you ship the folder", is_pack ? "pack" : "file");
    }
}

static bool write_bundle(NcCli *cli, const Bundle *bundle, NcBuiltPackArray packs) {
    NcStr program = nc_path_join(bundle->arena, bundle->folder, program_name(bundle, packs.items[NC_MAIN_PACK].path));
    if (!check_pack_names(bundle, packs) || !write_settings(bundle, packs) || !copy_parts(bundle) ||
        !copy_game_licences(bundle) || !write_player(bundle, program))
        return false;
    warn_of_leftovers(bundle, packs);
    if (!nc_cli_has(cli, "json")) {
        NcBuffer text = {0};
        nc_buffer_put_text(&text, "Start the game with ");
        nc_escape_terminal(&text, program);
        nc_buffer_put(&text, '\n');
        nc_command_say(cli, &text);
    }
    return true;
}

static int build_bundle(NcCli *cli, const Bundle *bundle, NcBuildOptions options) {
    int64_t began_ns = nc_os_clock_ns();
    options.profile = NC_PROFILE_RELEASE;
    options.output = nc_path_join(&cli->arena, bundle->folder, NC_STR(PACK_NAME));
    NcBuildResult result;
    nc_build(&options, &result, &cli->diag);
    nc_build_print(cli, &options, &result, nc_os_clock_ns() - began_ns);
    nc_message_rules_impose_at(options.root, &cli->diag);
    bool ok = result.ok && write_bundle(cli, bundle, result.packs);
    nc_build_free(&result);
    return ok ? NC_EXIT_OK : NC_EXIT_INPUT;
}

static int run_bundle(NcCli *cli) {
    NcBuildOptions options;
    if (!nc_build_read_options(cli, &options))
        return NC_EXIT_TROUBLE;
    Bundle bundle = {.arena = &cli->arena,
                     .diag = &cli->diag,
                     .system = NC_THIS_SYSTEM,
                     .root = options.root,
                     .folder = nc_str(nc_cli_value(cli, "output")),
                     .player = nc_str(nc_cli_value(cli, "player"))};
    if (nc_cli_has(cli, "target"))
        bundle.system = strcmp(nc_cli_value(cli, "target"), "windows") == 0 ? NC_SYSTEM_WINDOWS : NC_SYSTEM_LINUX;
    if (!bundle.player.size)
        bundle.player = nc_os_find_player(&cli->arena, bundle.system);
    else if (!nc_path_is_absolute(bundle.player))
        bundle.player = nc_path_join(&cli->arena, NC_STR("."), bundle.player);

    bool is_ready = check_folder(cli, &bundle) && read_player(&bundle) &&
                    nc_os_shipped_files(&cli->arena, bundle.system, bundle.player, &bundle.shipped, &cli->diag);
    int status = is_ready ? build_bundle(cli, &bundle, options) : NC_EXIT_TROUBLE;
    NC_ARRAY_FREE(&bundle.shipped);
    return status;
}

const NcCommand nc_bundle_command = {
    .name = "bundle",
    .arguments = "[DIR]",
    .max_arguments = 1,
    .summary = "Make the folder that a team ships",
    .details = "It holds the player, named after the project, with its libraries; the release packs; the project's "
               "config.ini; and the licences. The player starts with no arguments, from any working folder.",
    .example = "ncbuild bundle my-game -o dist && dist/my-game",
    .options =
        (const NcOption[]){
            {.name = "output", .letter = 'o', .value = "FOLDER", .help = "The folder to fill", .required = true},
            {.name = "target", .value = "linux|windows", .help = "The system that it runs on (default: this one)"},
            {.name = "player", .value = "FILE", .help = "A C game's own program, in place of ncplay"},
            NC_OPTIONS_BUILDING,
            {0},
        },
    .run = run_bundle,
};
