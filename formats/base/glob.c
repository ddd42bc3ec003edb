#include "base/glob.h"

#include "base/buffer.h"
#include "base/utf8.h"

static uint32_t fold(uint32_t character, bool folding) {
    return folding && character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character;
}

/* Matches the set whose text lies between the brackets. */
static bool set_holds(NcStr set, uint32_t character) {
    bool negated = set.data[0] == '!' || set.data[0] == '^';
    for (size_t at = negated; at < set.size;) {
        uint32_t first = nc_utf8_next(set, &at), last = first;
        if (at + 1 < set.size && set.data[at] == '-') {
            at++;
            last = nc_utf8_next(set, &at);
        }
        if (character >= first && character <= last)
            return !negated;
    }
    return negated;
}

/* Matches one character against the piece of the pattern at `*at`, and steps past that. */
static bool match_character(NcStr pattern, size_t *at, uint32_t character, bool folding) {
    size_t close = pattern.data[*at] == '[' ? nc_str_find_char(nc_str_from(pattern, *at + 2), ']') : NC_NOT_FOUND;
    if (close != NC_NOT_FOUND) {
        NcStr set = nc_str_slice(pattern, *at + 1, *at + 2 + close);
        *at += close + 3;
        return set_holds(set, character);
    }
    uint32_t wanted = nc_utf8_next(pattern, at);
    return wanted == '?' || fold(wanted, folding) == fold(character, folding);
}

/* Here and below, only the latest star ever needs to take more, which keeps the time polynomial. Letters from
   `folded_from` on match in either case. */
static bool match_segment(NcStr pattern, NcStr name, size_t folded_from) {
    size_t at = 0, offset = 0, star_at = NC_NOT_FOUND, star_offset = 0;
    while (offset < name.size) {
        if (at < pattern.size && pattern.data[at] == '*') {
            star_at = ++at;
            if (at == pattern.size)
                return true;
            star_offset = offset;
            continue;
        }
        bool folding = offset >= folded_from;
        if (at < pattern.size && match_character(pattern, &at, nc_utf8_next(name, &offset), folding))
            continue;
        if (star_at == NC_NOT_FOUND)
            return false;
        nc_utf8_next(name, &star_offset);
        at = star_at;
        offset = star_offset;
    }
    while (at < pattern.size && pattern.data[at] == '*')
        at++;
    return at == pattern.size;
}

bool nc_glob_match(NcStr pattern, NcStr name) {
    if (nc_str_equal(pattern, name))
        return true;
    bool after_star = false;
    NcStr star_pattern = {0}, star_name = {0};
    while (name.size) {
        NcStr wanted = nc_str_cut(&pattern, '/');
        if (nc_str_is(wanted, "**")) {
            after_star = true;
            star_pattern = pattern;
            star_name = name;
            continue;
        }
        NcStr segment = nc_str_cut(&name, '/');
        if (wanted.size && match_segment(wanted, segment, name.size ? NC_NOT_FOUND : nc_str_find_char(segment, '.')))
            continue;
        if (!after_star)
            return false;
        nc_str_cut(&star_name, '/');
        pattern = star_pattern;
        name = star_name;
    }
    return pattern.size == 0;
}

bool nc_glob_match_text(NcStr pattern, NcStr text) {
    return nc_str_equal(pattern, text) || match_segment(pattern, text, NC_NOT_FOUND);
}

static size_t find_wildcard(NcStr pattern) {
    for (size_t i = 0; i < pattern.size; i++) {
        if (pattern.data[i] == '*' || pattern.data[i] == '?' || pattern.data[i] == '[')
            return i;
    }
    return NC_NOT_FOUND;
}

bool nc_glob_has_wildcard(NcStr pattern) {
    return find_wildcard(pattern) != NC_NOT_FOUND;
}

NcStr nc_glob_escape(NcArena *arena, NcStr name) {
    NcBuffer pattern = {0};
    for (size_t at; (at = find_wildcard(name)) != NC_NOT_FOUND; name = nc_str_from(name, at + 1))
        nc_buffer_format(&pattern, "%.*s[%c]", (int)at, name.data, name.data[at]);
    nc_buffer_put_str(&pattern, name);
    return nc_buffer_finish(&pattern, arena);
}

NcStr nc_glob_folder(NcStr pattern) {
    size_t slash = nc_str_find_last_char(nc_str_slice(pattern, 0, find_wildcard(pattern)), '/');
    return nc_str_slice(pattern, 0, slash == NC_NOT_FOUND ? 0 : slash);
}
