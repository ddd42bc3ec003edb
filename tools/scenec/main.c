#include "scenec/commands.h"

int main(int argc, char **argv) {
    /* clang-format off */
    static const NcCommand *const commands[] = {
        /* Reading */
        &nc_check_command,
        &nc_flatten_command,
        &nc_tree_command,
        &nc_get_command,
        /* Packs, schemas and layout */
        &nc_compile_command,
        &nc_decompile_command,
        &nc_schema_command,
        &nc_header_command,
        &nc_fmt_command,
        /* Editing */
        NULL,
    };
    /* clang-format on */
    static const NcOption options[] = {
        {.name = "project", .value = "DIR", .help = "The project's root (default: the nearest with a project.json)"},
        {0},
    };
    static const NcProgram program = {
        .name = "scenec",
        .summary = "Checks, resolves and edits scenes and prefabs",
        .commands = commands,
        .options = options,
    };
    return nc_cli_main(&program, argc, argv);
}
