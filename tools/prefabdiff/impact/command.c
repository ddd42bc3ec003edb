/* `prefabdiff impact`: runs the analysis, and then writes its report. */
#include "prefabdiff/commands.h"

#include "os/process.h"
#include "prefabdiff/impact/impact.h"
#include "project/file_kind.h"

static void write_page(NcCli *cli, NcImpact *impact, NcStr path) {
    nc_impact_take_pictures(impact);
    if (impact->no_pictures.size)
        nc_diag_note(&cli->diag, NC_CODE_GRAPHICS, nc_location_file(path), "%.*s", NC_STR_ARG(impact->no_pictures));
    NcBuffer page = {0};
    nc_impact_put_html(&page, impact);
    if (!nc_os_write_file(path, nc_buffer_bytes(&page), &cli->diag))
        cli->out.size = 0;
    nc_buffer_free(&page);
}

static int report(NcCli *cli, NcImpact *impact, NcMarkdown *page) {
    NcStr format = nc_str(nc_cli_value(cli, "format"));
    if (nc_str_is(format, "json") || (format.size == 0 && nc_cli_has(cli, "json")))
        nc_impact_put_json(&cli->out, impact);
    else if (nc_str_is(format, "markdown"))
        nc_impact_put_markdown(page, impact);
    else
        nc_impact_put_text(&cli->out, impact, nc_os_use_color(stdout));
    if (nc_cli_has(cli, "html"))
        write_page(cli, impact, nc_str(nc_cli_value(cli, "html")));
    bool has_listed = impact->affected.count > 0 || impact->new_errors.messages.count > 0;
    for (size_t i = 0; i < impact->moves.count; i++)
        has_listed |= impact->moves.items[i].is_listed;
    return has_listed;
}

static int run_impact(NcCli *cli) {
    NcMarkdown page;
    NcStr root;
    if (!nc_markdown_open(&page, cli) ||
        !nc_file_check_side_output(nc_str(nc_cli_value(cli, "html")), "html", &cli->diag) ||
        !nc_project_find_root(&cli->arena, NC_STR(""), nc_cli_value(cli, "project"), &root, &cli->diag))
        return NC_EXIT_TROUBLE;
    nc_message_rules_impose_at(root, &cli->diag);
    NcImpact impact;
    int status = nc_impact_open(&impact, root, nc_cli_value(cli, "base"), &cli->diag) ? report(cli, &impact, &page)
                                                                                      : NC_EXIT_TROUBLE;
    nc_impact_close(&impact);
    return status;
}

const NcCommand nc_impact_command = {
    .name = "impact",
    .arguments = "",
    .summary = "Show what a branch does to every scene, through its prefabs and assets",
    .details =
        "Compares the work tree with the merge base of REV and HEAD, which is read from git and not checked out. "
        "It lists the entities that change, the changes that an override masks, the overrides that now dangle, "
        "index another list element or have become additions, and new errors. The status is 0 where there is "
        "nothing to list, 1 where there is, and 2 on trouble.",
    .example =
        "prefabdiff impact --base main\nprefabdiff impact --base origin/main --format markdown --html impact.html",
    .options =
        (const NcOption[]){
            {.name = "base", .value = "REV", .help = "The branch or commit to compare with", .required = true},
            {.name = "format", .value = "text|markdown|json", .help = "What to print (default: text)"},
            {.name = "json", .help = "The same as --format json"},
            {.name = "html", .value = "FILE", .help = "Also write a page with pictures of each changed scene"},
            NC_MARKDOWN_SIZE_OPTION,
            {0},
        },
    .errors_are_trouble = true,
    .run = run_impact,
};
