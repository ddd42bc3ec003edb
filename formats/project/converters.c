#include "project/converters.h"

#include "base/glob.h"
#include "project/import_rules.h"
#include "json/shape.h"

static const char *const placeholders[NC_PLACEHOLDER_COUNT] = {"{in}", "{out}", "{depfile}"};

/* ---- Reading ---- */

static NcStr read_extension(const NcJson *json, NcDiag *diag) {
    if (!nc_shape_expect(json, NC_JSON_STRING, NULL, diag))
        return NC_STR("");
    NcStr to = nc_json_string(json);
    to = nc_str_from(to, nc_str_starts_with(to, NC_STR(".")));
    bool usable = to.size > 0 && to.size <= 32 && to.data[0] != '.' && to.data[to.size - 1] != '.';
    for (size_t i = 0; i < to.size; i++)
        usable &= strchr("abcdefghijklmnopqrstuvwxyz0123456789._-", nc_ascii_lower(to.data[i])) != NULL;
    if (!usable)
        nc_diag_error(diag, NC_CODE_OUT_OF_RANGE, nc_json_locate(json),
                      "'to' must be an extension, such as \"glb\" or \"prefab.json\"");
    return to;
}

/* Braces may be the program's own business, so only a word that is one name in braces is taken for a mistake. */
static void check_placeholder(const NcJson *json, NcDiag *diag) {
    NcStr word = nc_json_string(json);
    if (word.size < 3 || word.data[0] != '{' || word.data[word.size - 1] != '}')
        return;
    for (size_t i = 1; i + 1 < word.size; i++) {
        if (nc_ascii_lower(word.data[i]) < 'a' || nc_ascii_lower(word.data[i]) > 'z')
            return;
    }
    for (size_t i = 0; i < NC_PLACEHOLDER_COUNT; i++) {
        if (nc_str_is(word, placeholders[i]))
            return;
    }
    nc_diag_error(diag, NC_CODE_OUT_OF_RANGE, nc_json_locate(json), "'%s' is no placeholder", word.data);
    nc_diag_hint(diag, "there are {in}, {out} and {depfile}");
}

static void read_run(NcArena *arena, const NcJson *json, NcConverter *converter, NcDiag *diag) {
    size_t failures = diag->failure_count;
    if (!nc_shape_expect(json, NC_JSON_ARRAY, NULL, diag)) {
        nc_diag_hint(diag, "no shell splits it, so give each word apart: [\"tool\", \"{in}\", \"{out}\"]");
        return;
    }
    NcStr *words = NC_NEW_ARRAY(arena, NcStr, nc_json_count(json));
    converter->run_count = 0; /* the key may be repeated */
    bool names_output = false;
    for (const NcJson *item = nc_json_first(json); item; item = item->next) {
        if (nc_shape_expect(item, NC_JSON_STRING, "a word of 'run'", diag))
            check_placeholder(item, diag);
        NcStr word = words[converter->run_count++] = nc_json_string(item);
        names_output |= item != nc_json_first(json) && nc_str_find(word, NC_STR("{out}")) != NC_NOT_FOUND;
    }
    converter->run = words;
    if (diag->failure_count == failures && (!names_output || !words[0].size))
        nc_diag_error(diag, NC_CODE_REQUIRES, nc_json_locate(json),
                      "'run' needs a program, and then among its arguments {out}, the file to write");
}

static void read_inputs(NcArena *arena, const NcJson *json, NcConverter *converter, NcDiag *diag) {
    if (!nc_shape_expect(json, NC_JSON_ARRAY, NULL, diag))
        return;
    NcStr *patterns = NC_NEW_ARRAY(arena, NcStr, nc_json_count(json));
    converter->input_count = 0;
    for (const NcJson *item = nc_json_first(json); item; item = item->next)
        patterns[converter->input_count++] = nc_import_rules_pattern(arena, item, diag);
    converter->inputs = patterns;
}

static bool read_converter(NcArena *arena, const NcJson *json, NcConverter *converter, NcDiag *diag) {
    enum { MATCH, TO, RUN, INPUTS };
    static const char *const keys[] = {"match", "to", "run", "inputs", NULL};
    if (!nc_shape_expect(json, NC_JSON_OBJECT, "a converter", diag))
        return false;
    size_t failures = diag->failure_count;
    *converter = (NcConverter){0};
    for (const NcJson *member = nc_json_first(json); member; member = member->next) {
        switch (nc_shape_key(member, keys, "a converter", diag)) {
        case MATCH: converter->pattern = nc_import_rules_pattern(arena, member, diag); break;
        case TO: converter->to = read_extension(member, diag); break;
        case RUN: read_run(arena, member, converter, diag); break;
        case INPUTS: read_inputs(arena, member, converter, diag); break;
        default: break;
        }
    }
    for (size_t key = MATCH; key <= RUN && diag->failure_count == failures; key++) {
        if (!nc_json_get(json, keys[key]))
            nc_diag_error(diag, NC_CODE_REQUIRES, nc_json_locate(json), "a converter needs '%s'", keys[key]);
    }
    return diag->failure_count == failures;
}

NcConverters nc_converters_read(NcArena *arena, const NcJson *list, NcDiag *diag) {
    if (!nc_shape_expect(list, NC_JSON_ARRAY, NULL, diag))
        return (NcConverters){0};
    NcConverter *converters = NC_NEW_ARRAY(arena, NcConverter, nc_json_count(list));
    size_t count = 0;
    for (const NcJson *item = nc_json_first(list); item; item = item->next)
        count += read_converter(arena, item, &converters[count], diag);
    return (NcConverters){converters, count};
}

/* ---- Using ---- */

const NcConverter *nc_converters_find(NcConverters converters, NcStr name) {
    for (size_t i = converters.count; i-- > 0;) {
        if (nc_glob_match(converters.items[i].pattern, name))
            return &converters.items[i];
    }
    return NULL;
}

bool nc_converters_agree(NcConverters a, NcConverters b, NcStr name) {
    NcBuffer left = {0}, right = {0};
    nc_converter_encode(&left, nc_converters_find(a, name));
    nc_converter_encode(&right, nc_converters_find(b, name));
    bool agree = nc_str_equal(nc_buffer_str(&left), nc_buffer_str(&right));
    nc_buffer_free(&left);
    nc_buffer_free(&right);
    return agree;
}

NcStr nc_converter_expand(NcArena *arena, NcStr word, const NcStr values[NC_PLACEHOLDER_COUNT]) {
    NcBuffer out = {0};
    while (word.size) {
        size_t i = 0;
        while (i < NC_PLACEHOLDER_COUNT && !nc_str_starts_with(word, nc_str(placeholders[i])))
            i++;
        nc_buffer_put_str(&out, i < NC_PLACEHOLDER_COUNT ? values[i] : nc_str_slice(word, 0, 1));
        word = nc_str_from(word, i < NC_PLACEHOLDER_COUNT ? strlen(placeholders[i]) : 1);
    }
    return nc_buffer_finish(&out, arena);
}

static void put_texts(NcBuffer *out, const NcStr *texts, size_t count) {
    nc_wire_put_u64(out, count);
    for (size_t i = 0; i < count; i++)
        nc_wire_put_str(out, texts[i]);
}

static const NcStr *get_texts(NcWireReader *reader, NcArena *arena, size_t *count) {
    *count = nc_wire_get_u64(reader);
    NcStr *texts = NC_NEW_ARRAY(arena, NcStr, *count);
    for (size_t i = 0; i < *count; i++)
        texts[i] = nc_str_copy(arena, nc_wire_get_str(reader));
    return texts;
}

void nc_converter_encode(NcBuffer *out, const NcConverter *converter) {
    if (!converter)
        return;
    nc_wire_put_str(out, converter->to);
    put_texts(out, converter->run, converter->run_count);
    put_texts(out, converter->inputs, converter->input_count);
}

NcConverter nc_converter_decode(NcWireReader *reader, NcArena *arena) {
    NcConverter converter = {.to = nc_str_copy(arena, nc_wire_get_str(reader))};
    converter.run = get_texts(reader, arena, &converter.run_count);
    converter.inputs = get_texts(reader, arena, &converter.input_count);
    return converter;
}
