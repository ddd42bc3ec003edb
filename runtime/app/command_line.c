/* The command line of ncplay, and of any game that calls nc_app_main. */
#include "app/app.h"

#include "base/cli.h"
#include "base/limit.h"
#include "base/number.h"
#include "base/path.h"
#include "core/report.h"
#include "os/file.h"
#include "os/process.h"

typedef NC_ARRAY(const char *) TextArray;

static bool add_size(NcCli *cli, const char *size, TextArray *settings) {
    size_t cross = strcspn(size, "xX");
    int64_t width, height;
    if (!nc_number_parse_int((NcStr){size, cross}, 0, NC_LIMIT_IMAGE_SIDE, &width) ||
        !nc_number_parse_int(nc_str_from(nc_str(size), cross + 1), 0, NC_LIMIT_IMAGE_SIDE, &height) || !width ||
        !height) {
        nc_cli_usage_error(cli, "--size takes WxH, such as 1280x720, each from 1 to %u; not '%s'", NC_LIMIT_IMAGE_SIDE,
                           size);
        return false;
    }
    NC_ARRAY_PUSH(settings, nc_str_format(&cli->arena, "window.width=%d", (int)width).data);
    NC_ARRAY_PUSH(settings, nc_str_format(&cli->arena, "window.height=%d", (int)height).data);
    return true;
}

static bool list_settings(NcCli *cli, TextArray *settings) {
    for (size_t i = 0; i < cli->given.count; i++) {
        NcGivenOption given = cli->given.items[i];
        if (strcmp(given.option->name, "set") == 0)
            NC_ARRAY_PUSH(settings, given.value);
        if (strcmp(given.option->name, "size") == 0 && !add_size(cli, given.value, settings))
            return false;
    }
    NC_ARRAY_PUSH(settings, NULL);
    return true;
}

static bool check_display(NcCli *cli) {
    static const char *const needs_picture[] = {"screenshot", "expect", "validate"};
    for (size_t i = 0; i < NC_COUNT_OF(needs_picture); i++) {
        if (nc_cli_has(cli, "no-render") && nc_cli_has(cli, needs_picture[i]))
            nc_cli_usage_error(cli, "--%s needs a picture: use --headless in place of --no-render", needs_picture[i]);
    }
    if (nc_cli_has(cli, "tolerance") && !nc_cli_has(cli, "expect"))
        nc_cli_usage_error(cli, "--tolerance needs --expect");
    return !nc_cli_failed(cli);
}

static bool check_outputs(NcCli *cli) {
    static const char *const outputs[] = {"dump", "dump-world", "record", "screenshot", "stats"};
    for (size_t i = 0; i < NC_COUNT_OF(outputs); i++) {
        const char *path = nc_cli_value(cli, outputs[i]);
        if (nc_str_ends_with_folded(nc_str(path), NC_STR(".ncpak")))
            nc_cli_usage_error(cli, "--%s would write '%s', which is named like a pack", outputs[i], path);
    }
    return !nc_cli_failed(cli);
}

/* The log of the text format, which counts warnings for --strict. */
static void write_message(void *warning_count, NcLogLevel level, const char *text) {
    *(size_t *)warning_count += level == NC_LOG_WARNING;
    fprintf(stderr, "%s\n", text);
}

static void write_stats(NcCli *cli, NcApp *app, const char *path) {
    if (strcmp(path, "-") == 0) {
        nc_app_put_stats(app, &cli->out);
        return;
    }
    NcBuffer stats = {0};
    nc_app_put_stats(app, &stats);
    if (!nc_os_write_file(nc_str(path), nc_buffer_bytes(&stats), &app->diag))
        nc_app_report(app);
    nc_buffer_free(&stats);
}

static void write_results(NcCli *cli, NcApp *app, uint32_t tolerance) {
    const char *screenshot = nc_cli_value(cli, "screenshot"), *stats = nc_cli_value(cli, "stats");
    const char *dump = nc_cli_value(cli, "dump"), *matrices = nc_cli_value(cli, "dump-world");
    /* First, since the screenshot may replace the same file. */
    if (nc_cli_has(cli, "expect") && !app->renderer_failed)
        nc_app_note_result(app, nc_app_expect(app, nc_cli_value(cli, "expect"), tolerance));
    if (screenshot && !app->renderer_failed)
        nc_app_note_result(app, nc_app_screenshot(app, screenshot));
    if (dump)
        nc_app_note_result(app, nc_world_dump(app->systems.world, dump));
    if (matrices)
        nc_app_note_result(app, nc_world_dump_matrices(app->systems.world, matrices));
    if (stats)
        write_stats(cli, app, stats);
}

static int play(NcCli *cli, const NcAppOptions *options, int64_t frames, uint32_t tolerance) {
    NcApp *app;
    nc_os_catch_interrupts();
    if (nc_app_open(options, &app) == NC_OK) {
        app->keeps_frame_times = nc_cli_has(cli, "stats");
        app->is_repeatable |= frames >= 0;
        if (frames < 0)
            nc_app_run(app);
        while (frames-- > 0 && !nc_os_interrupted() && nc_app_frame(app, NC_FRAME_SECONDS)) {
        }
        if (!app->has_lost_pack)
            write_results(cli, app, tolerance);
    }
    return nc_app_destroy(app);
}

static int run(NcCli *cli) {
    int64_t frames = -1, tolerance = 0;
    TextArray settings = {0};
    size_t warning_count = 0;
    int status = NC_EXIT_TROUBLE;
    if (nc_cli_int(cli, "frames", 0, INT32_MAX, &frames) && nc_cli_int(cli, "tolerance", 0, UINT8_MAX, &tolerance) &&
        check_display(cli) && check_outputs(cli) && list_settings(cli, &settings)) {
        const NcGame *game = cli->program->context;
        NC_ARRAY_PUSH(&cli->arguments, NULL);
        NcAppOptions options = {
            .packs = cli->arguments.items,
            .config = nc_cli_value(cli, "config"),
            .settings = settings.items,
            .scene = nc_cli_value(cli, "scene"),
            .replay = nc_cli_value(cli, "input"),
            .record = nc_cli_value(cli, "record"),
            .display = nc_cli_has(cli, "no-render")  ? NC_DISPLAY_NONE
                       : nc_cli_has(cli, "headless") ? NC_DISPLAY_HEADLESS
                                                     : NC_DISPLAY_WINDOW,
            .watch = nc_cli_has(cli, "watch"),
            .validate = nc_cli_has(cli, "validate"),
            .log = cli->diag_format == NC_DIAG_TEXT ? (NcLog){.write = write_message, .user = &warning_count}
                                                    : nc_report_into(&cli->diag),
            .game = game ? *game : (NcGame){0},
        };
        status = play(cli, &options, frames, (uint32_t)tolerance);
        if (ferror(stdout) && status != NC_EXIT_TROUBLE) {
            nc_diag_error(&cli->diag, NC_CODE_IO, (NcLocation){0}, "cannot write what the game printed");
            status = NC_EXIT_TROUBLE;
        }
    }
    NC_ARRAY_FREE(&settings);
    return status == NC_EXIT_OK && cli->strict && warning_count ? NC_EXIT_INPUT : status;
}

static const NcOption options[] = {
    {"scene", .value = "NAME", .help = "Start with another scene, named by its path or its file's name"},
    {"config", .value = "FILE", .help = "The INI settings; by default config.ini beside the first pack"},
    {"set", .value = "SECTION.KEY=VALUE", .help = "Change one setting; may be repeated"},
    {"watch", .help = "When a pack is replaced, apply what its author changed"},
    {"headless", .help = "Draw off screen, with no display or sound device"},
    {"no-render", .help = "Never start Vulkan, a display or a sound device"},
    {"frames", .value = "N", .help = "Run N frames of 1/60 s as fast as possible, then exit; 0 only loads"},
    {"size", .value = "WxH", .help = "The size of the window or the picture"},
    {"screenshot", .value = "FILE.png", .help = "Write the last frame"},
    {"expect", .value = "FILE.png", .help = "Where the last frame differs, write FILE.diff.png and exit with 1"},
    {"tolerance", .value = "N", .help = "By how much, of 255, each channel may differ under --expect; by default 0"},
    {"input", .value = "FILE", .help = "Replay input, from lines such as '30 key down space'"},
    {"record", .value = "FILE", .help = "Write the input in that form"},
    {"dump", .value = "FILE", .help = "At exit, write the live scene as scenec flatten would; - is stdout"},
    {"dump-world", .value = "FILE", .help = "At exit, write each entity's world matrix; - is stdout"},
    {"stats", .value = "FILE", .help = "At exit, write times and counts as JSON; - is stdout"},
    {"validate", .help = "Use Vulkan's validation layers; any message makes the exit status 1"},
    {0},
};

static const NcCommand command = {
    .arguments = "PACK...",
    .max_arguments = NC_ANY_COUNT,
    .takes_files = true,
    .summary = "Play a packed game.",
    .details =
        "Later packs are mounted over earlier ones. With none, the packs are those that config.ini names, beside "
        "the program. In a scene with no camera, W, A, S, D, Q and E fly, and dragging turns.",
    .example = "ncplay build/game.ncpak\n"
               "ncplay build/game.ncpak --headless --frames 60 --screenshot shot.png",
    .options = options,
    .run = run,
};

/* Read before the options are parsed, since a mistake among them must not wait for a click either. */
static bool is_unattended(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        NcStr option = nc_str(argv[i]);
        NcStr name = nc_str_cut(&option, '=');
        if (nc_str_is(name, "--headless") || nc_str_is(name, "--no-render") || nc_str_is(name, "--frames"))
            return true;
    }
    return false;
}

int nc_app_main(int argc, char **argv, const NcGame *game) {
    NcProgram program = {
        .name = game && argc > 0 ? nc_path_name(nc_str(argv[0])).data : "ncplay",
        .summary = "Plays packs made by ncbuild.",
        .commands = (const NcCommand *const[]){&command, NULL},
        .context = game,
    };
    if (argc > 0 && !is_unattended(argc, argv))
        nc_os_keep_errors(nc_path_stem(nc_str(argv[0])));
    int status = nc_cli_main(&program, argc, argv);
    if (status != NC_EXIT_OK)
        nc_os_show_errors();
    return status;
}
