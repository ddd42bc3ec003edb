/* The project's components, for text editors and for C compilers. */
#include "scenec/commands.h"

#include "os/file.h"
#include "project/file_kind.h"
#include "scenec/project_schema.h"
#include "scenec/workspace.h"
#include "schema/c_header.h"
#include "schema/c_names.h"
#include "schema/json_schema.h"

/* Sends `cli->out` to --output, where that is given. A file that would not change keeps its time, so that what depends
   on it is not built again. */
static int deliver(NcCli *cli) {
    NcStr path = nc_str(nc_cli_value(cli, "output"));
    if (!nc_cli_has(cli, "output"))
        return NC_EXIT_OK;
    NcBytes old;
    bool is_same = nc_os_file_info(path).type == NC_FILE_REGULAR &&
                   nc_os_read_file(&cli->arena, path, cli->out.size, &old, NULL) &&
                   nc_str_equal(nc_str_from_bytes(old), nc_buffer_str(&cli->out));
    bool ok =
        is_same || (nc_file_check_side_output(path, "output", &cli->diag) && nc_os_check_writable(path, &cli->diag) &&
                    nc_os_write_file(path, nc_buffer_bytes(&cli->out), &cli->diag));
    cli->out.size = 0;
    return ok ? NC_EXIT_OK : NC_EXIT_TROUBLE;
}

/* A Lua file that does not load may be a module or work in progress: it is left out, and `check` speaks of it. */
static void put_scene_schema(NcWorkspace *workspace) {
    NcDiag ignored = {0};
    NcResolverOptions options = {.importers = workspace->importers};
    NcResolver *resolver = nc_resolver_open(&workspace->project, options, &ignored);
    NcFileArray files = {0};
    NC_ARRAY(NcScriptSchema) scripts = {0};
    nc_files_walk(workspace->project.files, NC_STR(""), false, &files);
    for (size_t i = 0; i < files.count; i++) {
        NcStr name = files.items[i].name;
        const NcType *properties = nc_file_kind(name) == NC_ASSET_SCRIPT ? nc_resolver_script(resolver, name) : NULL;
        if (properties)
            NC_ARRAY_PUSH(&scripts, (NcScriptSchema){name, properties});
    }
    nc_json_schema_put_scene(&workspace->cli->out, &workspace->project.schema, scripts.items, scripts.count);
    NC_ARRAY_FREE(&scripts);
    NC_ARRAY_FREE(&files);
    nc_resolver_close(resolver);
    nc_diag_free(&ignored);
}

static int run_schema(NcCli *cli) {
    if (nc_cli_has(cli, "for") + nc_cli_has(cli, "material") + nc_cli_has(cli, "project-file") > 1)
        return nc_cli_usage_error(cli, "give only one of --for, --material and --project-file");
    NcWorkspace workspace;
    bool ok = nc_workspace_open(&workspace, cli, NC_STR("")) && !nc_cli_failed(cli);
    if (ok && (nc_cli_has(cli, "material") || nc_str_is(nc_str(nc_cli_value(cli, "for")), "material")))
        nc_json_schema_put_material(&cli->out);
    else if (ok && nc_cli_has(cli, "project-file"))
        nc_project_schema_put(&cli->out, &workspace.project.schema);
    else if (ok)
        put_scene_schema(&workspace);
    nc_workspace_close(&workspace);
    return ok ? deliver(cli) : NC_EXIT_INPUT;
}

const NcCommand nc_schema_command = {
    .name = "schema",
    .summary = "Print the JSON Schema of this project's scenes and prefabs, materials or project.json",
    .details = "Name the result in a file's \"$schema\", and a text editor completes and explains components, fields "
               "and scripts' properties.",
    .example = "scenec schema -o scene.schema.json\nscenec schema --project-file -o project.schema.json",
    .options =
        (const NcOption[]){{.name = "material", .help = "Describe materials, and not scenes"},
                           {.name = "project-file", .help = "Describe project.json, and not scenes"},
                           {.name = "for", .value = "scene|material", .help = "Another way to choose the kind of file"},
                           {.name = "output", .letter = 'o', .value = "FILE", .help = "Write to FILE"},
                           NC_OPTION_ALWAYS_JSON,
                           {0}},
    .run = run_schema,
};

static int run_header(NcCli *cli) {
    NcStr prefix = nc_str(nc_cli_value(cli, "prefix"));
    if (!nc_c_name_is_safe(nc_str_format(&cli->arena, "%sName", prefix.data)))
        return nc_cli_usage_error(cli, "'%s' cannot start a C name: use ASCII letters, and not nckit's own prefix",
                                  prefix.data);
    NcWorkspace workspace;
    bool ok = nc_workspace_open(&workspace, cli, NC_STR("")) && !nc_cli_failed(cli);
    if (ok)
        nc_c_header_put_project(&cli->out, &workspace.project.schema, workspace.project.name, prefix);
    nc_workspace_close(&workspace);
    return ok ? deliver(cli) : NC_EXIT_INPUT;
}

const NcCommand nc_header_command = {
    .name = "header",
    .summary = "Print this project's components as a C header",
    .details = "The header compiles as C11 and as C++. A name that neither allows is changed, with a comment. The "
               "built-in components are in <nckit/components.h>.",
    .example = "scenec header -o src/components.h\nscenec header --prefix Game",
    .options = (const NcOption[]){{.name = "prefix", .value = "TEXT", .help = "Start each type and constant with TEXT"},
                                  {.name = "output", .letter = 'o', .value = "FILE", .help = "Write to FILE"},
                                  {0}},
    .run = run_header,
};
