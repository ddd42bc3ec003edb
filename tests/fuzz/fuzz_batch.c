/* Edits as `scenec batch` reads and plans them. The input holds the batch and the project's files, between NULs. */
#include "fuzz.h"

#include "os/file.h"
#include "scenec/commands.h"

#include <unistd.h>

static void plan_batch(void) {
    /* clang-format off */
    static const NcCommand *const commands[] = {
        &nc_batch_command, &nc_set_command.command, &nc_add_command.command, &nc_rm_command.command,
        &nc_dup_command.command, &nc_reparent_command.command, &nc_rename_command.command, &nc_mv_command.command,
        &nc_revert_command.command, &nc_push_command.command, &nc_unpack_command.command,
        &nc_extract_prefab_command.command, &nc_prune_command.command, NULL,
    };
    /* clang-format on */
    static const NcOption options[] = {{.name = "project", .value = "DIR"}, {0}};
    NcCli cli = {.program = &(NcProgram){.name = "scenec", .commands = commands, .options = options}};
    /* A line may name any path, so nothing must be written. */
    NC_ASSERT(nc_cli_parse(&cli, (char *[]){"batch", "batch.txt", "--project", ".", "--dry-run", NULL}));
    cli.command->run(&cli);
    NC_ARRAY_FREE(&cli.arguments);
    NC_ARRAY_FREE(&cli.given);
    nc_diag_free(&cli.diag);
    nc_buffer_free(&cli.out);
    nc_arena_free(&cli.arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const names[] = {"batch.txt", "project.json", "tank.prefab.json", "heavy.prefab.json",
                                        "main.scene.json"};
    NcStr rest = {(const char *)data, size};
    /* A converter is the one way to a worker process, which this program cannot be. */
    if (nc_str_find(rest, NC_STR("{out}")) != NC_NOT_FOUND)
        return 0;
    NcArena arena = {0};
    NcStr root, start = nc_os_working_folder(&arena);
    NC_ASSERT(nc_os_make_temporary_folder(&arena, &root, NULL) && chdir(root.data) == 0);
    for (size_t i = 0; i < NC_COUNT_OF(names); i++)
        NC_ASSERT(nc_os_write_file(nc_str(names[i]), nc_str_bytes(nc_str_cut(&rest, '\0')), NULL));
    plan_batch();
    NC_ASSERT(chdir(start.data) == 0);
    nc_os_remove_tree(root, NULL);
    nc_arena_free(&arena);
    return 0;
}
