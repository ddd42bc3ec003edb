#include "base/unicode.h"

#include <utf8proc.h>

static bool is_ascii(NcStr text) {
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] & 0x80)
            return false;
    }
    return true;
}

static NcStr map_unicode(NcArena *arena, NcStr text, utf8proc_option_t options) {
    utf8proc_uint8_t *mapped = NULL;
    utf8proc_ssize_t size = utf8proc_map((const utf8proc_uint8_t *)text.data, (utf8proc_ssize_t)text.size, &mapped,
                                         UTF8PROC_STABLE | UTF8PROC_COMPOSE | options);
    NcStr result = size < 0 ? text : nc_str_copy(arena, (NcStr){(const char *)mapped, (size_t)size});
    free(mapped);
    return result;
}

NcStr nc_unicode_compose(NcArena *arena, NcStr text) {
    return is_ascii(text) ? text : map_unicode(arena, text, 0);
}

NcStr nc_unicode_fold(NcArena *arena, NcStr text) {
    return map_unicode(arena, text, UTF8PROC_CASEFOLD);
}
