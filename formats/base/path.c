#include "base/path.h"

#include "base/buffer.h"

NcStr nc_path_folder(NcStr path) {
    size_t slash = nc_str_find_last_char(path, '/');
    return nc_str_slice(path, 0, slash == NC_NOT_FOUND ? 0 : NC_MAX(slash, 1));
}

NcStr nc_path_name(NcStr path) {
    size_t slash = nc_str_find_last_char(path, '/');
    return slash == NC_NOT_FOUND ? path : nc_str_from(path, slash + 1);
}

NcStr nc_path_stem(NcStr path) {
    NcStr name = nc_path_name(path);
    return nc_str_slice(name, 0, name.size - nc_path_extension(name).size);
}

NcStr nc_path_extension(NcStr path) {
    NcStr name = nc_path_name(path);
    size_t dot = nc_str_find_last_char(name, '.');
    return dot == 0 ? NC_STR("") : nc_str_from(name, dot);
}

NcStr nc_path_join(NcArena *arena, NcStr folder, NcStr path) {
    if (folder.size == 0 || nc_path_is_absolute(path))
        return nc_str_copy(arena, path);
    size_t slash = path.size > 0 && folder.data[folder.size - 1] != '/', size = folder.size + slash + path.size;
    char *joined = nc_arena_alloc_raw(arena, size + 1, 1);
    nc_copy(joined, folder.data, folder.size);
    joined[folder.size] = '/';
    nc_copy(joined + folder.size + slash, path.data, path.size);
    joined[size] = '\0';
    return (NcStr){joined, size};
}

static bool is_separator(char c) {
    return c == '/' || c == '\\';
}

NcStr nc_path_clean(NcArena *arena, NcStr path) {
    char *clean = nc_arena_alloc_raw(arena, path.size + 1, 1);
    size_t root = path.size > 0 && is_separator(path.data[0]), size = root;
    clean[0] = '/';
    for (size_t start = 0, end = 0; start < path.size; start = ++end) {
        while (end < path.size && !is_separator(path.data[end]))
            end++;
        NcStr part = nc_str_slice(path, start, end), so_far = {clean, size};
        if (part.size == 0 || nc_str_is(part, "."))
            continue;
        if (nc_str_is(part, "..") && size > 0 && !nc_str_is(nc_path_name(so_far), "..")) {
            size = nc_path_folder(so_far).size;
            continue;
        }
        if (size > root)
            clean[size++] = '/';
        memcpy(clean + size, part.data, part.size);
        size += part.size;
    }
    clean[size] = '\0';
    return (NcStr){clean, size};
}

bool nc_path_is_within(NcStr path, NcStr folder, NcStr *rest) {
    if (!nc_str_starts_with(path, folder))
        return false;
    NcStr below = nc_str_from(path, folder.size);
    if (folder.size == 0) {
        if (nc_path_is_absolute(path) || nc_str_is(path, "..") || nc_str_starts_with(path, NC_STR("../")))
            return false;
    } else if (below.size > 0 && !nc_str_is(folder, "/")) {
        if (below.data[0] != '/')
            return false;
        below = nc_str_from(below, 1);
    }
    if (rest)
        *rest = below;
    return true;
}

NcStr nc_path_relative(NcArena *arena, NcStr folder, NcStr path) {
    NcBuffer relative = {0};
    NcStr rest = path;
    for (; folder.size > 0 && !nc_str_is(folder, "/") && !nc_path_is_within(path, folder, NULL);
         folder = nc_path_folder(folder))
        nc_buffer_put_text(&relative, "../");
    nc_path_is_within(path, folder, &rest);
    nc_buffer_put_str(&relative, rest);
    if (rest.size == 0 && relative.size > 0)
        relative.size--;
    return nc_buffer_finish(&relative, arena);
}
