#include "scenec/script_strings.h"

bool nc_script_next_string(NcStr script, size_t *offset, NcStr *string) {
    /* A quote with no partner on its line is an apostrophe in a comment, and so is any more of its kind there. */
    bool is_unpaired[2] = {false, false};
    for (size_t start = *offset; start < script.size; start++) {
        char quote = script.data[start];
        if (quote == '\n')
            is_unpaired[0] = is_unpaired[1] = false;
        if ((quote != '"' && quote != '\'') || is_unpaired[quote == '"'])
            continue;
        size_t end = start + 1;
        while (end < script.size && script.data[end] != quote && script.data[end] != '\n')
            end += script.data[end] == '\\' ? 2 : 1;
        is_unpaired[quote == '"'] = end >= script.size || script.data[end] != quote;
        if (!is_unpaired[quote == '"']) {
            *string = nc_str_slice(script, start + 1, end);
            *offset = end + 1;
            return true;
        }
    }
    return false;
}

NcStr nc_script_module_path(NcArena *arena, NcStr module) {
    static const char extension[] = ".lua";
    char *path = nc_arena_alloc_raw(arena, module.size + sizeof extension, 1);
    for (size_t i = 0; i < module.size; i++)
        path[i] = (char)(module.data[i] == '.' ? '/' : module.data[i]);
    memcpy(path + module.size, extension, sizeof extension);
    return (NcStr){path, module.size + sizeof extension - 1};
}
