#include "schema/flat.h"

#include "base/escape.h"
#include "base/number.h"

/* A depth that means "all on one line". */
#define ONE_LINE UINT32_MAX

const NcType nc_flat_text_type = {.kind = NC_TYPE_STRING};
const NcType nc_flat_layer_type = {.kind = NC_TYPE_INT, .min = 0, .max = NC_FLAT_LAYER_COUNT - 1};

static const char *const flag_names[NC_FLAT_FLAG_COUNT] = {"static", "persistent", "no_collision_notifications",
                                                           "unpaused", "unsaved"};

const NcFlatComponent *nc_flat_find_component(const NcFlatEntity *entity, NcStr name) {
    for (size_t i = 0; entity && i < entity->component_count; i++)
        if (nc_schema_is_called(entity->components[i].type, name))
            return &entity->components[i];
    return NULL;
}

const char *nc_flat_flag_name(unsigned index) {
    return flag_names[index];
}

unsigned nc_flat_flag_parse(NcStr name) {
    for (unsigned i = 0; i < NC_FLAT_FLAG_COUNT; i++) {
        if (nc_str_is(name, flag_names[i]))
            return 1u << i;
    }
    return 0;
}

/* An object or array being written. */
typedef struct {
    NcBuffer *out;
    unsigned depth;
    size_t count;
} Container;

static unsigned inner_depth(const Container *container) {
    return container->depth == ONE_LINE ? ONE_LINE : container->depth + 1;
}

static void put_line_start(NcBuffer *out, unsigned depth) {
    nc_buffer_put(out, '\n');
    nc_buffer_repeat(out, ' ', 2 * (size_t)depth);
}

static Container open_container(NcBuffer *out, char bracket, unsigned depth) {
    nc_buffer_put(out, bracket);
    return (Container){.out = out, .depth = depth};
}

static void start_item(Container *container) {
    if (container->count++)
        nc_buffer_put_str(container->out, container->depth == ONE_LINE ? NC_STR(", ") : NC_STR(","));
    if (container->depth != ONE_LINE)
        put_line_start(container->out, container->depth + 1);
}

static void start_member(Container *container, NcStr key) {
    start_item(container);
    nc_escape_json(container->out, key);
    nc_buffer_put_str(container->out, NC_STR(": "));
}

static void close_container(const Container *container, char bracket) {
    if (container->count && container->depth != ONE_LINE)
        put_line_start(container->out, container->depth);
    nc_buffer_put(container->out, bracket);
}

static void put_reference(NcBuffer *out, NcStr target) {
    if (target.size)
        nc_escape_json(out, target);
    else
        nc_buffer_put_str(out, NC_STR("null"));
}

static bool is_json_scalar(const NcType *type) {
    return !type->element && type->kind != NC_TYPE_STRUCT && nc_type_float_count(type) < 2;
}

/* `base` is what the text will be laid over when it is read back. */
static void put_value(NcBuffer *out, const NcType *type, NcValue value, NcValue base, NcPrintFields fields,
                      unsigned depth);

static void put_struct(NcBuffer *out, const NcType *type, const NcValue *values, const NcValue *base,
                       NcPrintFields fields, unsigned depth) {
    Container object = open_container(out, '{', depth);
    for (size_t i = 0; type && i < type->field_count; i++) {
        const NcField *field = &type->fields[i];
        if (!nc_flat_prints_field(field, fields) ||
            (field->is_later && nc_value_equal(field->type, values[i], base[i])))
            continue;
        start_member(&object, field->name);
        put_value(out, field->type, values[i], base[i], fields, inner_depth(&object));
    }
    close_container(&object, '}');
}

static void put_list(NcBuffer *out, const NcType *element, NcValue list, NcPrintFields fields, unsigned depth) {
    Container array = open_container(out, '[', is_json_scalar(element) ? ONE_LINE : depth);
    for (size_t i = 0; i < list.list.count; i++) {
        start_item(&array);
        put_value(out, element, list.list.items[i], element->initial, fields, inner_depth(&array));
    }
    close_container(&array, ']');
}

static void put_map(NcBuffer *out, const NcType *element, NcValue map, NcValue base, NcPrintFields fields,
                    unsigned depth) {
    Container object = open_container(out, '{', depth);
    NcMapPair pair = {0};
    while (nc_value_map_pair_next(base, map, &pair)) {
        start_member(&object, pair.key);
        if (pair.right)
            put_value(out, element, *pair.right, pair.left ? *pair.left : element->initial, fields,
                      inner_depth(&object));
        else
            nc_buffer_put_str(out, NC_STR("null"));
    }
    close_container(&object, '}');
}

static void put_vector(NcBuffer *out, const float *parts, size_t count) {
    Container array = open_container(out, '[', ONE_LINE);
    for (size_t i = 0; i < count; i++) {
        start_item(&array);
        nc_number_put_float(out, parts[i]);
    }
    close_container(&array, ']');
}

static void put_value(NcBuffer *out, const NcType *type, NcValue value, NcValue base, NcPrintFields fields,
                      unsigned depth) {
    switch (type->kind) {
    case NC_TYPE_BOOL: nc_buffer_put_text(out, value.boolean ? "true" : "false"); break;
    case NC_TYPE_INT: nc_number_put_int(out, value.integer); break;
    case NC_TYPE_FLOAT: nc_number_put_float(out, value.real); break;
    case NC_TYPE_STRING: nc_escape_json(out, value.text); break;
    case NC_TYPE_ENUM: nc_escape_json(out, type->values[value.integer]); break;
    case NC_TYPE_ENTITY:
    case NC_TYPE_ASSET: put_reference(out, value.text); break;
    case NC_TYPE_LIST: put_list(out, type->element, value, fields, depth); break;
    case NC_TYPE_MAP: put_map(out, type->element, value, base, fields, depth); break;
    case NC_TYPE_STRUCT: put_struct(out, type, value.fields, base.fields, fields, depth); break;
    case NC_TYPE_PROPERTIES: {
        const NcType *declared = value.properties.type;
        put_struct(out, declared, value.fields, declared ? declared->initial.fields : NULL, fields, depth);
        break;
    }
    default: put_vector(out, value.floats, nc_type_float_count(type));
    }
}

void nc_flat_print_block(NcBuffer *out, const NcType *type, NcValue value, NcPrintFields fields, unsigned depth) {
    put_value(out, type, value, type->initial, fields, depth);
}

void nc_flat_print_value(NcBuffer *out, const NcType *type, NcValue value, NcPrintFields fields) {
    nc_flat_print_block(out, type, value, fields, ONE_LINE);
}

void nc_flat_print_flags(NcBuffer *out, unsigned flags) {
    static const unsigned by_name[] = {2, 1, 0, 3, 4};
    _Static_assert(NC_COUNT_OF(by_name) == NC_FLAT_FLAG_COUNT, "each flag has its place in the alphabet");
    Container array = open_container(out, '[', ONE_LINE);
    for (size_t k = 0; k < NC_FLAT_FLAG_COUNT; k++) {
        unsigned i = by_name[k];
        if (flags & (1u << i)) {
            start_item(&array);
            nc_escape_json(out, nc_str(flag_names[i]));
        }
    }
    close_container(&array, ']');
}

void nc_flat_print_key(NcBuffer *out, const NcFlatEntity *entity, NcEntityKey key) {
    NC_ASSERT(nc_entity_key_is_own(key));
    if (key == NC_ENTITY_KEY_NAME)
        nc_escape_json(out, entity->name);
    else if (key == NC_ENTITY_KEY_PARENT)
        put_reference(out, entity->parent);
    else if (key == NC_ENTITY_KEY_LAYER)
        nc_number_put_int(out, entity->layer);
    else
        nc_flat_print_flags(out, entity->flags);
}

static int compare_components(const void *left, const void *right) {
    NcStr a = ((const NcFlatComponent *)left)->type->name, b = ((const NcFlatComponent *)right)->type->name;
    int order = (int)nc_str_equal(b, NC_STR("Transform")) - (int)nc_str_equal(a, NC_STR("Transform"));
    return order ? order : nc_str_compare(a, b);
}

static void put_components(const NcFlatPrinter *printer, const NcFlatEntity *entity, unsigned depth) {
    NcFlatComponent few[16];
    size_t count = entity->component_count;
    NcFlatComponent *sorted = count <= NC_COUNT_OF(few) ? few : nc_alloc(count, sizeof *sorted);
    nc_copy(sorted, entity->components, count * sizeof *sorted);
    nc_sort(sorted, count, sizeof *sorted, compare_components);
    Container object = open_container(printer->out, '{', depth);
    for (size_t i = 0; i < count; i++) {
        start_member(&object, sorted[i].type->name);
        nc_flat_print_block(printer->out, sorted[i].type->type, nc_value_struct(sorted[i].fields), printer->fields,
                            depth + 1);
    }
    close_container(&object, '}');
    if (sorted != few)
        free(sorted);
}

static Container entities_object(const NcFlatPrinter *printer) {
    if (printer->entity_count == 0)
        nc_buffer_put_text(printer->out, "{\n  \"version\": 1,\n  \"entities\": {");
    return (Container){.out = printer->out, .depth = 1, .count = printer->entity_count};
}

void nc_flat_print_entity(NcFlatPrinter *printer, const NcFlatEntity *entity) {
    NcBuffer *out = printer->out;
    Container entities = entities_object(printer);
    start_member(&entities, entity->id);
    printer->entity_count++;

    Container object = open_container(out, '{', inner_depth(&entities));
    for (NcEntityKey key = NC_ENTITY_KEY_FIRST; key < NC_ENTITY_KEY_OWN_END; key++) {
        start_member(&object, nc_entity_keys[key].name);
        nc_flat_print_key(out, entity, key);
    }
    start_member(&object, nc_entity_keys[NC_ENTITY_KEY_COMPONENTS].name);
    put_components(printer, entity, inner_depth(&object));
    close_container(&object, '}');
}

void nc_flat_print_end(NcFlatPrinter *printer) {
    Container entities = entities_object(printer);
    close_container(&entities, '}');
    nc_buffer_put_text(printer->out, "\n}\n");
}
