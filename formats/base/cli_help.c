#include "base/cli_help.h"

enum { PAGE_WIDTH = 100, OPTION_COLUMN = 30, COMMAND_COLUMN = 14 };

static const NcOption common_options[] = {
    {.name = "diagnostics",
     .value = "text|json|sarif|github",
     .help = "How to print messages; all but text go to stdout"},
    {.name = "strict", .help = "Treat warnings as errors"},
    {.name = "help", .letter = 'h', .help = "Show this help"},
    {.name = "version", .help = "Show the version"},
    {0},
};

const NcOption *nc_cli_option_table(const NcProgram *program, const NcCommand *command, size_t index) {
    static const NcOption none[] = {{0}};
    const NcOption *tables[NC_CLI_OPTION_TABLES] = {command ? command->options : NULL, program->options,
                                                    common_options};
    return tables[index] ? tables[index] : none;
}

bool nc_cli_option_has_choices(const NcOption *option) {
    return option->value && option->value[0] >= 'a' && option->value[0] <= 'z' && strchr(option->value, '|');
}

static void put_option(NcBuffer *out, const NcOption *option) {
    if (option->letter)
        nc_buffer_format(out, "-%c, ", option->letter);
    nc_buffer_format(out, "--%s", option->name);
    if (option->value)
        nc_buffer_format(out, " %s", option->value);
}

void nc_cli_print_usage(NcBuffer *out, const NcProgram *program, const NcCommand *command) {
    nc_buffer_put_text(out, program->name);
    if (command->name)
        nc_buffer_format(out, " %s", command->name);
    if (command->arguments && command->arguments[0])
        nc_buffer_format(out, " %s", command->arguments);
    for (const NcOption *option = nc_cli_option_table(program, command, 0); option->name; option++) {
        if (option->required && option->letter)
            nc_buffer_format(out, " -%c %s", option->letter, option->value);
        else if (option->required)
            nc_buffer_format(out, " --%s %s", option->name, option->value);
    }
    nc_buffer_put_text(out, " [options]");
}

/* Continues a line that has reached column `indent`, and ends it. */
static void put_wrapped(NcBuffer *out, NcStr line, size_t indent) {
    while (indent + line.size > PAGE_WIDTH) {
        size_t space = nc_str_find_last_char(nc_str_slice(line, 0, PAGE_WIDTH - indent + 1), ' ');
        if (space == NC_NOT_FOUND || space == 0)
            break;
        nc_buffer_format(out, "%.*s\n%*s", (int)space, line.data, (int)indent, "");
        line = nc_str_from(line, space + 1);
    }
    nc_buffer_format(out, "%.*s\n", NC_STR_ARG(line));
}

/* Finishes the line that began at `line_start` with `text` in a column of its own. */
static void put_description(NcBuffer *out, size_t line_start, size_t column, const char *text) {
    size_t used = out->size - line_start;
    if (used + 2 > column) {
        nc_buffer_put(out, '\n');
        used = 0;
    }
    nc_buffer_repeat(out, ' ', column - used);
    put_wrapped(out, nc_str(text), column);
}

static void print_program_help(NcBuffer *out, const NcProgram *program) {
    nc_buffer_format(out, "usage: %s COMMAND [arguments] [options]\n\n", program->name);
    put_wrapped(out, nc_str(program->summary), 0);
    NcStr example = nc_str(program->commands[0]->example);
    nc_buffer_put_text(out, "\ncommands:\n");
    for (const NcCommand *const *command = program->commands; *command; command++) {
        size_t line_start = out->size;
        nc_buffer_format(out, "  %s", (*command)->name);
        put_description(out, line_start, COMMAND_COLUMN, (*command)->summary);
    }
    NcStr first_line = nc_str_cut(&example, '\n');
    nc_buffer_format(out, "\nexample:\n  %.*s\n\n'%s COMMAND --help' shows a command's options.\n",
                     NC_STR_ARG(first_line), program->name);
}

void nc_cli_print_help(NcBuffer *out, const NcProgram *program, const NcCommand *command) {
    if (!command) {
        print_program_help(out, program);
        return;
    }
    nc_buffer_put_text(out, "usage: ");
    nc_cli_print_usage(out, program, command);
    nc_buffer_put_text(out, "\n\n");
    put_wrapped(out, nc_str(command->summary), 0);
    if (command->details)
        nc_buffer_put(out, '\n');
    for (NcStr rest = nc_str(command->details); rest.size;)
        put_wrapped(out, nc_str_cut(&rest, '\n'), 0);
    nc_buffer_put_text(out, "\noptions:\n");
    for (size_t table = 0; table < NC_CLI_OPTION_TABLES; table++) {
        for (const NcOption *option = nc_cli_option_table(program, command, table); option->name; option++) {
            size_t line_start = out->size;
            nc_buffer_put_text(out, "  ");
            put_option(out, option);
            put_description(out, line_start, OPTION_COLUMN, option->help);
        }
    }
    nc_buffer_put_text(out, "\nexample:\n");
    for (NcStr rest = nc_str(command->example); rest.size;) {
        NcStr line = nc_str_cut(&rest, '\n');
        nc_buffer_format(out, "  %.*s\n", NC_STR_ARG(line));
    }
}

static void print_command_completion(NcBuffer *out, const NcProgram *program, const NcCommand *command) {
    NcBuffer names = {0};
    nc_buffer_format(out, "    %s)\n        case $previous in\n", command->name ? command->name : "*");
    for (size_t table = 0; table < NC_CLI_OPTION_TABLES; table++) {
        for (const NcOption *option = nc_cli_option_table(program, command, table); option->name; option++) {
            nc_buffer_format(&names, "%s--%s", names.size ? " " : "", option->name);
            if (!nc_cli_option_has_choices(option))
                continue;
            nc_buffer_format(out, "        --%s) words='", option->name);
            for (const char *c = option->value; *c; c++)
                nc_buffer_put(out, (char)(*c == '|' ? ' ' : *c));
            nc_buffer_put_text(out, "' ;;\n");
        }
    }
    nc_buffer_format(out, "        *) [[ $current == -* ]] && words='%s' ;;\n        esac ;;\n",
                     nc_buffer_str(&names).data);
    nc_buffer_free(&names);
}

void nc_cli_print_completion(NcBuffer *out, const NcProgram *program) {
    bool has_commands = program->commands[0]->name != NULL;
    nc_buffer_format(out,
                     "# shellcheck shell=bash\n_%s() {\n"
                     "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words=\n"
                     "    case ${COMP_WORDS[1]} in\n",
                     program->name);
    for (const NcCommand *const *command = program->commands; *command; command++)
        print_command_completion(out, program, *command);
    nc_buffer_put_text(out, "    esac\n");
    if (has_commands) {
        nc_buffer_put_text(out, "    ((COMP_CWORD == 1)) && words='");
        for (const NcCommand *const *command = program->commands; *command; command++)
            nc_buffer_format(out, "%s ", (*command)->name);
        nc_buffer_put_text(out, "--help --version'\n");
    }
    nc_buffer_format(out,
                     "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n}\n"
                     "complete -o default -F _%s %s\n",
                     program->name, program->name);
}

/* Each line starts with a zero-width character, so that none is taken for a request. */
static void put_roff(NcBuffer *out, const char *text) {
    for (NcStr rest = nc_str(text); rest.size;) {
        NcStr line = nc_str_cut(&rest, '\n');
        nc_buffer_put_text(out, line.size ? "\\&" : ".sp");
        for (size_t i = 0; i < line.size; i++) {
            char c = line.data[i];
            if (c == '\\' || c == '-' || c == '\'')
                nc_buffer_put_text(out, c == '\\' ? "\\e" : c == '-' ? "\\-" : "\\(aq");
            else
                nc_buffer_put(out, c);
        }
        nc_buffer_put(out, '\n');
    }
}

static void put_roff_options(NcBuffer *out, const NcOption *options) {
    for (const NcOption *option = options; option->name; option++) {
        NcBuffer name = {0};
        put_option(&name, option);
        nc_buffer_put_text(out, ".TP\n.B\n");
        put_roff(out, nc_buffer_str(&name).data);
        put_roff(out, option->help);
        nc_buffer_free(&name);
    }
}

static void put_roff_command(NcBuffer *out, const NcProgram *program, const NcCommand *command) {
    NcBuffer usage = {0};
    nc_cli_print_usage(&usage, program, command);
    nc_buffer_put_text(out, ".SS\n");
    put_roff(out, nc_buffer_str(&usage).data);
    put_roff(out, command->summary);
    if (command->details) {
        nc_buffer_put_text(out, ".PP\n");
        put_roff(out, command->details);
    }
    put_roff_options(out, nc_cli_option_table(program, command, 0));
    nc_buffer_put_text(out, ".PP\nExample:\n.RS\n.nf\n");
    put_roff(out, command->example);
    nc_buffer_put_text(out, ".fi\n.RE\n");
    nc_buffer_free(&usage);
}

void nc_cli_print_manual(NcBuffer *out, const NcProgram *program) {
    nc_buffer_format(out, ".TH %s 1 \"\" \"nckit " NC_VERSION "\" \"nckit manual\"\n.SH NAME\n%s \\-\n", program->name,
                     program->name);
    put_roff(out, program->summary);
    nc_buffer_put_text(out, program->commands[0]->name ? ".SH COMMANDS\n" : ".SH SYNOPSIS\n");
    for (const NcCommand *const *command = program->commands; *command; command++)
        put_roff_command(out, program, *command);
    nc_buffer_put_text(out, ".SH COMMON OPTIONS\n");
    for (size_t table = 1; table < NC_CLI_OPTION_TABLES; table++)
        put_roff_options(out, nc_cli_option_table(program, NULL, table));
    nc_buffer_put_text(out, ".SH EXIT STATUS\n"
                            "0 on success; 1 where the input has errors; 2 for wrong usage or an I/O failure.\n"
                            "Commands that compare follow diff(1): 0 same, 1 different, 2 trouble.\n");
}
