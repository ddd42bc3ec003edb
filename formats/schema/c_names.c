#include "schema/c_names.h"

#include "base/buffer.h"

/* The keywords of C23 and C++23, and what compilers and the commonest standard headers define. */
static const char reserved_words[] =
    "alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char class co_await co_return "
    "co_yield compl complex concept const const_cast consteval constexpr constinit continue decltype default delete do "
    "double dynamic_cast else enum errno explicit export extern false float for friend goto i386 if imaginary inline "
    "int linux long main mutable namespace new noexcept noreturn not not_eq nullptr offsetof operator or or_eq private "
    "protected public register reinterpret_cast requires restrict return short signed sizeof static static_assert "
    "static_cast std stderr stdin stdout struct switch template this thread_local throw true try typedef typeid "
    "typename typeof typeof_unqual union unix unreachable unsigned using virtual void volatile while xor xor_eq "
    "BUFSIZ EOF EXIT_FAILURE EXIT_SUCCESS FILE INFINITY NAN NDEBUG NULL";

/* The families of limit macros in <stdint.h>, <limits.h> and <float.h>. */
static const char *const limit_prefixes[] = {"INT",   "UINT",   "SIZE",  "PTRDIFF", "SIG_ATOMIC", "WCHAR", "WINT",
                                             "CHAR",  "SCHAR",  "UCHAR", "SHRT",    "USHRT",      "LONG",  "ULONG",
                                             "LLONG", "ULLONG", "FLT",   "DBL",     "RAND"};

static bool is_upper(char c) {
    return c >= 'A' && c <= 'Z';
}

static bool is_lower(char c) {
    return c >= 'a' && c <= 'z';
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_alphanumeric(char c) {
    return is_upper(c) || is_lower(c) || is_digit(c);
}

static char to_upper(char c) {
    return is_lower(c) ? (char)(c - 'a' + 'A') : c;
}

static bool is_limit_macro(NcStr name) {
    if (!nc_str_ends_with(name, NC_STR("_MAX")) && !nc_str_ends_with(name, NC_STR("_MIN")) &&
        !nc_str_ends_with(name, NC_STR("_C")) && !nc_str_ends_with(name, NC_STR("_WIDTH")))
        return false;
    for (size_t i = 0; i < NC_COUNT_OF(limit_prefixes); i++) {
        if (nc_str_starts_with(name, nc_str(limit_prefixes[i])))
            return true;
    }
    return false;
}

static bool is_standard(NcStr name) {
    for (NcStr words = nc_str(reserved_words); words.size;) {
        if (nc_str_equal(nc_str_cut(&words, ' '), name))
            return true;
    }
    return nc_str_ends_with(name, NC_STR("_t")) || is_limit_macro(name);
}

static bool needs_a_new_start(NcStr name) {
    if (name.size == 0 || is_digit(name.data[0]) || name.data[0] == '_')
        return true;
    return nc_str_starts_with(name, NC_STR("nc_")) || nc_str_starts_with(name, NC_STR("NC_")) ||
           nc_str_starts_with(name, NC_STR("NCKIT_")) ||
           (name.size > 2 && nc_str_starts_with(name, NC_STR("Nc")) && is_upper(name.data[2]));
}

static NcStr make_safe(NcArena *arena, NcStr name) {
    NcBuffer text = {0};
    for (size_t i = 0; i < name.size; i++) {
        if (is_alphanumeric(name.data[i]))
            nc_buffer_put(&text, name.data[i]);
        else if (text.size == 0 || text.data[text.size - 1] != '_') /* C++ reserves "__" */
            nc_buffer_put(&text, '_');
    }
    NcStr plain = nc_buffer_finish(&text, arena);
    if (needs_a_new_start(plain))
        plain = nc_str_format(arena, "x%.*s", NC_STR_ARG(plain));
    return is_standard(plain) ? nc_str_format(arena, "%.*s_", NC_STR_ARG(plain)) : plain;
}

bool nc_c_name_is_safe(NcStr name) {
    NcArena scratch = {0};
    bool safe = nc_str_equal(make_safe(&scratch, name), name);
    nc_arena_free(&scratch);
    return safe;
}

static bool is_taken(const NcCScope *scope, NcStr name) {
    return scope && nc_map_get(&scope->taken, name) != NC_NOT_FOUND;
}

static NcStr claim(NcCScope *scope, const NcCScope *outer, NcArena *arena, NcStr stem) {
    NcStr name = stem;
    size_t number = is_taken(scope, stem) ? nc_map_get(&scope->taken, stem) : 1;
    const char *joint = nc_str_ends_with(stem, NC_STR("_")) ? "" : "_";
    while (is_taken(scope, name) || is_taken(outer, name))
        name = nc_str_format(arena, "%.*s%s%zu", NC_STR_ARG(stem), joint, ++number);
    nc_map_put(&scope->taken, name, 1);
    nc_map_put(&scope->taken, stem, number);
    return name;
}

NcStr nc_c_scope_claim(NcCScope *scope, const NcCScope *outer, NcArena *arena, NcStr name) {
    return claim(scope, outer, arena, make_safe(arena, name));
}

NcStr nc_c_scope_claim_own(NcCScope *scope, NcArena *arena, NcStr name) {
    return claim(scope, NULL, arena, name);
}

/* Whether a word starts at `i`, as in "hitPoints" and "UIRect". */
static bool starts_word(NcStr name, size_t i) {
    if (i == 0 || !is_upper(name.data[i]))
        return false;
    char before = name.data[i - 1];
    return is_lower(before) || (is_upper(before) && i + 1 < name.size && is_lower(name.data[i + 1]));
}

NcStr nc_c_name_upper(NcArena *arena, NcStr name) {
    NcBuffer text = {0};
    for (size_t i = 0; i < name.size; i++) {
        if (starts_word(name, i))
            nc_buffer_put(&text, '_');
        nc_buffer_put(&text, to_upper(name.data[i]));
    }
    return nc_buffer_finish(&text, arena);
}

NcStr nc_c_name_pascal(NcArena *arena, NcStr name) {
    NcBuffer text = {0};
    for (size_t i = 0; i < name.size; i++) {
        if (!is_alphanumeric(name.data[i]))
            continue;
        bool is_first = i == 0 || !is_alphanumeric(name.data[i - 1]);
        nc_buffer_put(&text, is_first ? to_upper(name.data[i]) : name.data[i]);
    }
    return nc_buffer_finish(&text, arena);
}
