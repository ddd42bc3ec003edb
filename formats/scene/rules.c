#include "scene/rules.h"

#include "base/glob.h"
#include "os/jobs.h"
#include "scene/origins.h"
#include "json/shape.h"

/* ---- Reading ---- */

/* A list, or a single one as a string. */
static NcConditions read_conditions(const NcProject *project, NcArena *arena, const NcJson *json, NcDiag *diag) {
    bool is_single = nc_json_type(json) == NC_JSON_STRING;
    if (!is_single && !nc_shape_expect(json, NC_JSON_ARRAY, NULL, diag))
        return (NcConditions){0};
    NcConditions read = {NC_NEW_ARRAY(arena, NcCondition, is_single ? 1 : nc_json_count(json)), 0};
    for (const NcJson *item = is_single ? json : nc_json_first(json); item; item = is_single ? NULL : item->next)
        read.count += nc_shape_expect(item, NC_JSON_STRING, "a test", diag) &&
                      nc_condition_read(&read.items[read.count], nc_json_string(item), &project->schema, arena,
                                        nc_json_locate(item), NC_SEVERITY_ERROR, diag);
    return read;
}

static bool read_rule(const NcProject *project, NcArena *arena, const NcJson *json, NcRule *rule, NcDiag *diag) {
    enum { MATCH, WHERE, REQUIRE, SEVERITY, MESSAGE };
    static const char *const keys[] = {"match", "where", "require", "severity", "message", NULL};
    if (!nc_shape_expect(json, NC_JSON_OBJECT, "a rule", diag))
        return false;
    size_t failures = diag->failure_count;
    bool is_off = false;
    *rule = (NcRule){.severity = NC_SEVERITY_ERROR};
    rule->code = nc_str_format(arena, "%s:%s", nc_code_name(NC_CODE_RULE), nc_json_key(json).data);
    for (const NcJson *member = nc_json_first(json); member; member = member->next) {
        switch (nc_shape_key(member, keys, "a rule", diag)) {
        case MATCH: rule->pattern = nc_import_rules_pattern(arena, member, diag); break;
        case WHERE: rule->where = read_conditions(project, arena, member, diag); break;
        case REQUIRE: rule->require = read_conditions(project, arena, member, diag); break;
        case SEVERITY: is_off = !nc_message_rules_read_severity(member, &rule->severity, diag); break;
        case MESSAGE:
            if (nc_shape_expect(member, NC_JSON_STRING, NULL, diag))
                rule->message = nc_json_string(member);
            break;
        default: break;
        }
    }
    if (diag->failure_count == failures && rule->require.count == 0)
        nc_diag_error(diag, NC_CODE_REQUIRES, nc_json_locate_key(json), "a rule needs at least one test in 'require'");
    return diag->failure_count == failures && !is_off;
}

NcRules nc_rules_read(const NcProject *project, NcArena *arena, NcDiag *diag) {
    const NcJson *json = nc_json_get(project->json, "rules");
    if (nc_json_type(json) != NC_JSON_OBJECT || !project->schema_ok)
        return (NcRules){0};
    NcRules rules = {NC_NEW_ARRAY(arena, NcRule, nc_json_count(json)), 0};
    for (const NcJson *member = nc_json_first(json); member; member = member->next)
        rules.count += read_rule(project, arena, member, &rules.items[rules.count], diag);
    return rules;
}

/* ---- Checking ---- */

/* The last layer that set the part; or where none did, the nearest whole around it that is written. */
static bool find_setter(NcTracer *tracer, const NcResolved *scene, uint32_t index, NcSelector part, NcOrigin *origin) {
    for (; part.count; part.count--) {
        nc_tracer_trace(tracer, scene, index, part);
        if (tracer->origins.count) {
            *origin = NC_ARRAY_LAST(&tracer->origins);
            return true;
        }
    }
    return false;
}

/* Where no line set what is required, the line that brought the entity under the rule is to blame. */
static NcOrigin blame(NcTracer *tracer, const NcRule *rule, const NcCondition *broken, const NcResolved *scene,
                      uint32_t index) {
    NcOrigin origin;
    bool is_found = find_setter(tracer, scene, index, broken->selector, &origin);
    for (size_t i = 0; i < rule->where.count && !is_found && broken->selector.count; i++)
        is_found = find_setter(tracer, scene, index, rule->where.items[i].selector, &origin);
    return is_found ? origin
                    : nc_tracer_declaration(tracer, scene, broken->selector.count ? index : scene->links[index].member);
}

/* The text names the entity as the blamed file does, so that a prefab's breach is one message for all its instances. */
static void report(NcTracer *tracer, const NcRule *rule, const NcCondition *broken, const NcResolved *scene,
                   uint32_t index, NcDiag *diag) {
    const NcFlatEntity *entity = &scene->entities[index];
    NcOrigin origin = blame(tracer, rule, broken, scene, index);
    NcBuffer text = {0};
    if (rule->message.size)
        nc_buffer_format(&text, "%.*s: ", NC_STR_ARG(rule->message));
    NcStr id = broken->selector.count ? origin.id : entity->id;
    nc_buffer_format(&text, "'%.*s' fails the test %.*s", NC_STR_ARG(id), NC_STR_ARG(broken->text));
    nc_diag_add(
        diag, &(NcMessage){origin.where, rule->severity, NC_CODE_RULE, nc_buffer_str(&text), .rule_code = rule->code});
    NcSelected selected;
    if (broken->kind > NC_CONDITION_LACKS && broken->selector.count &&
        nc_selector_follow(broken->selector, &tracer->project->schema, entity, &selected, (NcLocation){0}, NULL)) {
        text.size = 0;
        nc_selector_put_value(&text, broken->selector, entity, selected);
        nc_diag_hint(diag, "the value is %.*s", NC_STR_ARG(nc_buffer_str(&text)));
    }
    if (!nc_str_equal(origin.where.file, scene->document->name))
        nc_diag_hint(diag, "it is '%.*s' in %.*s", NC_STR_ARG(entity->id), NC_STR_ARG(scene->document->name));
    nc_buffer_free(&text);
}

static bool applies(const NcRule *rule, const NcFlatEntity *entity) {
    size_t held = 0;
    while (held < rule->where.count && nc_condition_holds(&rule->where.items[held], entity))
        held++;
    return held == rule->where.count;
}

/* Nearly every entity passes, so all the cores first look for the batches in which one does not. */
enum { BATCH = 4096 };

typedef struct {
    NC_ARRAY(const NcRule *) rules;
    const NcResolved *scene;
    bool *has_passed; /* by batch */
} Check;

/* With no `tracer`, it stops at the first breach and reports nothing. */
static bool check_batch(const Check *check, size_t batch, NcTracer *tracer, NcDiag *diag) {
    const NcResolved *scene = check->scene;
    for (size_t index = batch * BATCH; index < NC_MIN((batch + 1) * BATCH, scene->count); index++) {
        for (size_t i = 0; i < check->rules.count; i++) {
            const NcRule *rule = check->rules.items[i];
            size_t count = applies(rule, &scene->entities[index]) ? rule->require.count : 0;
            for (NcCondition *test = rule->require.items; test < rule->require.items + count; test++) {
                if (nc_condition_holds(test, &scene->entities[index]))
                    continue;
                if (!tracer)
                    return false;
                report(tracer, rule, test, scene, (uint32_t)index, diag);
            }
        }
    }
    return true;
}

static void screen_batch(void *context, size_t batch, unsigned worker) {
    (void)worker;
    const Check *check = context;
    check->has_passed[batch] = check_batch(check, batch, NULL, NULL);
}

static bool can_share(NcConditions conditions) {
    bool can = true;
    for (size_t i = 0; i < conditions.count; i++)
        can &= !conditions.items[i].is_of_property;
    return can;
}

void nc_rules_check(NcRules rules, const NcProject *project, NcStr name, const NcResolved *scene, NcDiag *diag) {
    Check check = {.scene = scene};
    bool may_screen = scene->count > BATCH;
    for (const NcRule *rule = rules.items; rule < NC_ARRAY_END(&rules); rule++) {
        if (rule->pattern.size && !nc_glob_match(rule->pattern, name))
            continue;
        NC_ARRAY_PUSH(&check.rules, rule);
        may_screen &= can_share(rule->where) && can_share(rule->require);
    }
    size_t batch_count = check.rules.count ? (scene->count + BATCH - 1) / BATCH : 0;
    check.has_passed = nc_alloc_zero(batch_count, sizeof *check.has_passed);
    if (may_screen)
        nc_jobs_run(batch_count, screen_batch, &check);
    NcTracer tracer = {.project = project};
    for (size_t batch = 0; batch < batch_count; batch++) {
        if (!check.has_passed[batch])
            check_batch(&check, batch, &tracer, diag);
    }
    nc_tracer_free(&tracer);
    free(check.has_passed);
    NC_ARRAY_FREE(&check.rules);
}
