#include "scene/condition.h"

#include "base/glob.h"
#include "scene/lay/lay.h"
#include "scene/resolved.h"

#include <float.h>
#include <limits.h>
#include <math.h>

/* In the order in which they are tried. */
static const struct {
    const char *text;
    NcConditionKind kind;
} operators[] = {
    {"==", NC_CONDITION_EQUAL},   {"=", NC_CONDITION_EQUAL},     {"!=", NC_CONDITION_UNEQUAL},
    {"<=", NC_CONDITION_AT_MOST}, {">=", NC_CONDITION_AT_LEAST}, {"<", NC_CONDITION_LESS},
    {">", NC_CONDITION_GREATER},  {"~", NC_CONDITION_MATCHES},
};

/* ---- The operand ---- */

static bool is_order(NcConditionKind kind) {
    return kind >= NC_CONDITION_AT_MOST && kind <= NC_CONDITION_GREATER;
}

static const NcJson *parse_operand(const NcCondition *condition, NcTypeKind kind) {
    NcStr json;
    return nc_selector_value(condition->arena, kind, condition->operand, &json)
               ? nc_json_parse_text(json, condition->arena)
               : NULL;
}

static void fit_operand(NcCondition *condition, const NcType *type) {
    condition->type = type;
    condition->value = type->initial;
    const NcJson *json =
        parse_operand(condition, condition->kind == NC_CONDITION_MATCHES ? NC_TYPE_STRING : type->kind);
    if (condition->kind == NC_CONDITION_MATCHES) {
        condition->value.text = nc_json_string(json);
        condition->fits = nc_selector_takes_text(type->kind);
    } else if (is_order(condition->kind)) {
        /* A float that was written as 0.1 is not above the bound 0.1. */
        double number = nc_json_number(json);
        condition->number = type->kind == NC_TYPE_FLOAT && fabs(number) <= FLT_MAX ? (float)number : number;
        condition->fits =
            nc_json_type(json) == NC_JSON_NUMBER && (type->kind == NC_TYPE_INT || type->kind == NC_TYPE_FLOAT);
    } else {
        NcDiag faults = {0};
        if (json && nc_json_type(json) != NC_JSON_NULL)
            condition->value = nc_lay_value(&(NcLayer){.arena = condition->arena, .diag = &faults}, NC_STR("the value"),
                                            type, type->initial, json);
        if (type->kind == NC_TYPE_ASSET)
            condition->value.text = nc_files_name(condition->arena, condition->value.text);
        condition->fits = json && !faults.error_count;
        nc_diag_free(&faults);
    }
}

/* `flags=static` asks for one flag among others, and `flags=["static"]` for just those listed. */
static void fit_flags(NcCondition *condition) {
    const NcJson *list = parse_operand(condition, NC_TYPE_LIST);
    unsigned flags = nc_flat_flag_parse(condition->operand);
    condition->fits = !is_order(condition->kind) && condition->kind != NC_CONDITION_MATCHES &&
                      (flags || nc_json_type(list) == NC_JSON_ARRAY);
    condition->flag_mask = flags ? flags : UINT_MAX;
    for (const NcJson *item = nc_json_first(list); item; item = item->next) {
        condition->fits &= nc_flat_flag_parse(nc_json_string(item)) != 0;
        flags |= nc_flat_flag_parse(nc_json_string(item));
    }
    condition->flags = flags;
}

/* ---- Reading ---- */

/* The first `=` outside quotes and brackets, so that a key such as `smile~2` needs none. With no `=`, the first of any
   other operator. */
static size_t find_operator(NcStr text) {
    size_t other = NC_NOT_FOUND;
    bool in_quotes = false, in_brackets = false;
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if (in_quotes) {
            in_quotes = c != '"';
            i += c == '\\';
        } else if (c == '"') {
            in_quotes = true;
        } else if (c == '[' || c == ']') {
            in_brackets = c == '[';
        } else if (c == '=' && !in_brackets) {
            return i - (i > 0 && strchr("!<>", text.data[i - 1]));
        } else if (other == NC_NOT_FOUND && !in_brackets && strchr("<>~", c)) {
            other = i;
        }
    }
    return other;
}

/* Sets the kind and the operand, and gives the part. Spaces may stand around the operator, on both sides. */
static NcStr split(NcCondition *condition) {
    NcStr text = condition->text;
    size_t at = find_operator(text), i = 0;
    if (at == NC_NOT_FOUND) {
        condition->kind = nc_str_starts_with(text, NC_STR("!")) ? NC_CONDITION_LACKS : NC_CONDITION_HAS;
        return nc_str_trim(nc_str_from(text, condition->kind == NC_CONDITION_LACKS));
    }
    while (!nc_str_starts_with(nc_str_from(text, at), nc_str(operators[i].text)))
        i++;
    NcStr part = nc_str_trim(nc_str_slice(text, 0, at));
    condition->kind = operators[i].kind;
    condition->operand = nc_str_from(text, at + strlen(operators[i].text));
    if (part.size < at)
        condition->operand = nc_str_trim(condition->operand);
    return part;
}

/* Follows the selector down the component's defaults. `*type` stays NULL within a script's properties. */
static bool find_type(NcCondition *condition, const NcType **type, NcLocation where, NcSeverity unfit, NcDiag *diag) {
    NcSelector selector = condition->selector;
    NcSelected at = {condition->component->type, condition->component->type->initial};
    for (size_t depth = 1; depth < selector.count; depth++) {
        NcSelected above = at;
        size_t index;
        if (at.type->kind == NC_TYPE_PROPERTIES)
            return true;
        if (nc_selector_step(&at, selector.steps[depth], &index) == NC_SELECT_WRONG) {
            nc_selector_report(selector, depth, above, where, diag);
            return false;
        }
        if (above.type->kind == NC_TYPE_QUAT) {
            nc_diag_add(diag, &(NcMessage){where, unfit, NC_CODE_WRONG_TYPE,
                                           .text = NC_STR("a part of a rotation is one of its quaternion, and no "
                                                          "angle: test all three, as in rotation=0,45,0")});
            if (unfit == NC_SEVERITY_ERROR)
                return false;
        }
        if (depth == 1)
            condition->field = index;
    }
    *type = at.type;
    return true;
}

static void report_unfit(const NcCondition *condition, NcStr part, NcLocation where, NcSeverity severity,
                         NcDiag *diag) {
    const NcType *type = condition->type;
    NcMessage message = {where, severity, .code = NC_CODE_WRONG_TYPE};
    if (condition->kind == NC_CONDITION_MATCHES)
        message.text = nc_str_format(condition->arena, "'~' matches text, which %.*s is not", NC_STR_ARG(part));
    else if (is_order(condition->kind))
        message.text =
            nc_str_format(condition->arena, "'%.*s' needs a number on both sides", NC_STR_ARG(condition->text));
    else
        message.text = nc_str_format(condition->arena, "no %s of that field can be '%.*s'",
                                     type ? nc_type_kind_name(type->kind) : "flag", NC_STR_ARG(condition->operand));
    nc_diag_add(diag, &message);
    if (type && type->kind == NC_TYPE_ENUM)
        nc_diag_suggest(diag, nc_type_suggest(type, condition->operand));
}

bool nc_condition_read(NcCondition *condition, NcStr text, const NcSchema *schema, NcArena *arena, NcLocation where,
                       NcSeverity unfit, NcDiag *diag) {
    *condition = (NcCondition){.text = text, .arena = arena, .fits = true};
    NcStr part = split(condition);
    bool compares = condition->kind > NC_CONDITION_LACKS;
    const NcType *type = NULL;
    if (compares && (nc_str_starts_with(part, NC_STR("!")) || nc_str_ends_with(part, NC_STR("!")))) {
        nc_diag_error(diag, where.file.size ? NC_CODE_SYNTAX : NC_CODE_USAGE, where,
                      "'%.*s' is no test: the only negations are !PART and PART!=VALUE", NC_STR_ARG(text));
        return false;
    }
    bool is_id = compares && nc_str_is(part, "id");
    if (!is_id && !nc_selector_parse_at(arena, part, &condition->selector, NULL, where, diag))
        return false;
    condition->key = nc_selector_own_key(condition->selector);
    if (is_id || condition->key) {
        type = condition->key == NC_ENTITY_KEY_LAYER ? &nc_flat_layer_type : &nc_flat_text_type;
    } else if (!(condition->component = nc_selector_component(condition->selector, schema, where, diag)) ||
               !find_type(condition, &type, where, unfit, diag)) {
        return false;
    }
    condition->is_of_property = !type;
    if (compares && condition->key == NC_ENTITY_KEY_FLAGS)
        fit_flags(condition);
    else if (compares && type)
        fit_operand(condition, type);
    if (!condition->fits)
        report_unfit(condition, part, where, unfit, diag);
    return condition->fits || unfit != NC_SEVERITY_ERROR;
}

/* ---- Testing ---- */

static bool select_part(const NcCondition *condition, const NcFlatEntity *entity, NcSelected *at) {
    if (!condition->component) {
        NcEntityKey key = condition->key;
        NcStr text = key == NC_ENTITY_KEY_NAME     ? entity->name
                     : key == NC_ENTITY_KEY_PARENT ? entity->parent
                                                   : entity->id;
        *at = key == NC_ENTITY_KEY_LAYER ? (NcSelected){&nc_flat_layer_type, {.integer = entity->layer}}
                                         : (NcSelected){&nc_flat_text_type, {.text = text}};
        bool is_none = key == NC_ENTITY_KEY_FLAGS ? !entity->flags : key == NC_ENTITY_KEY_PARENT && !text.size;
        return !is_none || condition->kind > NC_CONDITION_LACKS;
    }
    const NcType *type = condition->component->type;
    const NcValue *fields = nc_resolved_component(entity, condition->component);
    if (!fields)
        return false;
    *at = condition->selector.count == 1 ? (NcSelected){type, nc_value_struct(fields)}
                                         : (NcSelected){type->fields[condition->field].type, fields[condition->field]};
    size_t depth = 2, index;
    while (depth < condition->selector.count &&
           nc_selector_step(at, condition->selector.steps[depth], &index) == NC_SELECT_FOUND)
        depth++;
    return depth >= condition->selector.count;
}

static bool compare(const NcCondition *condition, NcValue value) {
    const NcType *type = condition->type;
    if (condition->kind == NC_CONDITION_MATCHES)
        return nc_glob_match_text(condition->value.text,
                                  type->kind == NC_TYPE_ENUM ? type->values[value.integer] : value.text);
    if (!is_order(condition->kind))
        return (condition->fits && nc_value_same(type, value, condition->value)) ==
               (condition->kind == NC_CONDITION_EQUAL);
    double number = type->kind == NC_TYPE_INT ? (double)value.integer : (double)value.real;
    switch (condition->kind) {
    case NC_CONDITION_AT_MOST: return number <= condition->number;
    case NC_CONDITION_AT_LEAST: return number >= condition->number;
    case NC_CONDITION_LESS: return number < condition->number;
    default: return number > condition->number;
    }
}

bool nc_condition_holds(NcCondition *condition, const NcFlatEntity *entity) {
    NcSelected at;
    bool has = select_part(condition, entity, &at);
    if (condition->kind <= NC_CONDITION_LACKS)
        return has == (condition->kind == NC_CONDITION_HAS);
    if (condition->key == NC_ENTITY_KEY_FLAGS)
        return condition->fits &&
               ((entity->flags & condition->flag_mask) == condition->flags) == (condition->kind == NC_CONDITION_EQUAL);
    if (has && at.type != condition->type)
        fit_operand(condition, at.type);
    return has && (condition->fits || condition->kind == NC_CONDITION_UNEQUAL) && compare(condition, at.value);
}
