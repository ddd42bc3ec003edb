/* Paths as text, with `/`. Nothing here touches the disk. Results in an arena end in NUL. */
#pragma once

#include "base/str.h"

/* "a/b.c.d" has the folder "a", the name "b.c.d", the stem "b.c" and the extension ".d". The folder of "x" is "", and
   of "/x" it is "/". */
NcStr nc_path_folder(NcStr path);
NcStr nc_path_name(NcStr path);
NcStr nc_path_stem(NcStr path);
NcStr nc_path_extension(NcStr path);

static inline bool nc_path_is_absolute(NcStr path) {
    return path.size > 0 && path.data[0] == '/';
}

/* `path` alone where it is absolute or `folder` is empty. */
NcStr nc_path_join(NcArena *arena, NcStr folder, NcStr path);

/* Turns `\` into `/`, and drops `.`, repeated and trailing slashes, and each `..` that can be. "." becomes "". */
NcStr nc_path_clean(NcArena *arena, NcStr path);

/* Whether `path` is `folder` or lies below it; if so `rest`, where not NULL, gets the part below. Both are clean. */
bool nc_path_is_within(NcStr path, NcStr folder, NcStr *rest);

/* How to reach `path` from `folder`. Both are clean, and relative to one place. */
NcStr nc_path_relative(NcArena *arena, NcStr folder, NcStr path);
